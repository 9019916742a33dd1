/** How calls report failure. The library never prints or exits. */
#ifndef BALE_STATUS_H
#define BALE_STATUS_H

#ifdef __cplusplus
#define BALE_API extern "C" __attribute__((visibility("default")))
#else
#define BALE_API __attribute__((visibility("default")))
#endif

typedef enum bale_status {
    BALE_OK = 0,
    BALE_EARGUMENT,    /**< an argument or an option is wrong */
    BALE_EMODEL,       /**< a fault in a model; the message starts FILE:LINE:COLUMN: */
    BALE_EMEMORY,      /**< the work does not fit in memory */
    BALE_EFILE,        /**< a file cannot be read or written, or does not fit on the disk */
    BALE_EUNSUPPORTED, /**< this build or this processor lacks what was asked for */
    BALE_STOPPED,      /**< the run was asked to stop, and can be resumed */
    BALE_EMPI          /**< an MPI call failed, so other ranks may be left waiting: call MPI_Abort */
} bale_status;

/** Says why the calling thread's last failed call failed. Valid until its next call into bale. */
BALE_API const char *bale_message(void);

/** The library's version, as "MAJOR.MINOR.PATCH". */
BALE_API const char *bale_version(void);

#endif
