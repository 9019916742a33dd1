/* Opening and closing, and errors. */
#include "io/h5.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { CAUSE_SIZE = 200 };

static herr_t copy_cause(unsigned depth, const H5E_error2_t *error, void *cause)
{
    /* The system's own words, where HDF5 quotes them among much else. */
    static const char quote[] = "error message = '";
    if (depth == 0 && error->desc) {
        const char *quoted = strstr(error->desc, quote);
        const char *text = quoted ? quoted + strlen(quote) : error->desc;
        snprintf(cause, CAUSE_SIZE, "%.*s", (int)strcspn(text, quoted ? "'" : "\n"), text);
    }
    return 0;
}

hid_t bale_h5_check(bale_h5 *h5, hid_t result)
{
    if (result < 0 && h5->status == BALE_OK) {
        char cause[CAUSE_SIZE] = "";
        const bool known = H5Ewalk2(H5E_DEFAULT, H5E_WALK_UPWARD, copy_cause, cause) >= 0 && *cause;
        h5->status = bale_fail(BALE_EFILE, "cannot %s %s: %s", h5->writing ? "write" : "read", h5->path,
                               known ? cause : "it is damaged");
    }
    return result;
}

void bale_h5_release(bale_h5 *h5, hid_t id)
{
    if (id >= 0)
        bale_h5_check(h5, H5Idec_ref(id));
}

static hid_t begin(bale_h5 *h5, const char *path, bool writing)
{
    *h5 = (bale_h5){.file = H5I_INVALID_HID, .path = path, .writing = writing};
    bale_h5_check(h5, H5Eget_auto2(H5E_DEFAULT, &h5->printer, &h5->printer_data));
    bale_h5_check(h5, H5Eset_auto2(H5E_DEFAULT, NULL, NULL));
    const hid_t access = bale_h5_check(h5, H5Pcreate(H5P_FILE_ACCESS));
    bale_h5_check(h5, H5Pset_fapl_sec2(access));
    bale_h5_check(h5, H5Pset_file_locking(access, false, true));
    bale_h5_check(h5, H5Pset_fclose_degree(access, writing ? H5F_CLOSE_STRONG : H5F_CLOSE_DEFAULT));
    return access;
}

bale_status bale_h5_create(bale_h5 *h5, const char *path)
{
    const hid_t access = begin(h5, path, true);
    /* A later low bound marks the file as in use, and a killed run's is then refused. ParaView lacks later formats. */
    bale_h5_check(h5, H5Pset_libver_bounds(access, H5F_LIBVER_V18, H5F_LIBVER_V110));
    /* With no chunk cache, rows go straight to the file. */
    bale_h5_check(h5, H5Pset_cache(access, 0, 0, 0, 0));
    const hid_t creation = bale_h5_check(h5, H5Pcreate(H5P_FILE_CREATE));
    bale_h5_check(h5, H5Pset_obj_track_times(creation, false));
    h5->file = bale_h5_check(h5, H5Fcreate(path, H5F_ACC_TRUNC, creation, access));
    bale_h5_release(h5, creation);
    bale_h5_release(h5, access);
    return h5->status;
}

bale_status bale_h5_open(bale_h5 *h5, const char *path)
{
    const hid_t access = begin(h5, path, false);
    h5->file = bale_h5_check(h5, H5Fopen(path, H5F_ACC_RDONLY, access));
    bale_h5_release(h5, access);
    return h5->status;
}

/* HDF5 cannot close a file without flushing it, which would record frames that are not there. So that goes elsewhere.
 */
static void divert_writes(const bale_h5 *h5)
{
    void *descriptor = NULL;
    const int elsewhere = memfd_create("bale", MFD_CLOEXEC);
    if (elsewhere < 0)
        return;
    if (H5Fget_vfd_handle(h5->file, H5P_DEFAULT, &descriptor) >= 0)
        dup2(elsewhere, *(int *)descriptor);
    close(elsewhere);
}

bale_status bale_h5_close(bale_h5 *h5)
{
    if (h5->file >= 0) {
        if (h5->writing && h5->status != BALE_OK)
            divert_writes(h5);
        bale_h5_check(h5, H5Fclose(h5->file));
    }
    bale_h5_check(h5, H5Eset_auto2(H5E_DEFAULT, h5->printer, h5->printer_data));
    return h5->status;
}
