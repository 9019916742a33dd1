#include "ir/compiler.h"

#include "base/hash.h"
#include "base/host.h"
#include "base/interrupt.h"
#include "base/memory.h"
#include "base/paths.h"

#include <dirent.h>
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <libdeflate.h>
#include <libgen.h>
#include <poll.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum { MOST_FILES = 512, LARGEST_FILE = 4 * BALE_MEBIBYTE };

/* Entries share so many locks, which bounds the compilers that a sweep over many models can leave running. */
enum { LOCKS = 4 };

/* After the first, a compiler at the lowest priority is taken to be starved. After the second, whoever has the lock is
 * taken to be suspended. */
enum { SECONDS_TO_STARVE = 5, SECONDS_OF_PATIENCE = 30, MILLISECONDS_BETWEEN_POLLS = 20 };

/* From ir/prelude.cmake. */
extern const unsigned char bale_prelude[];
extern const size_t bale_prelude_size;
extern const char bale_prelude_hash[];

/* The script's descriptors, after the standard three. The lock is thus held until the script ends. */
enum { PRELUDE = 3, TEXT = 4, LOCK = 5, DESCRIPTORS };

/* It runs in the background, so the shell that starts it ends at once. Only GCC knows -dumpspecs, and without the
 * flags for it, it leaves a group's vectors one after the other. */
static const char script[] =
    "niceness=$1 entry=$2 flags=$3 cc=${BALE_CC:-cc}\n"
    "(\n"
    "  command -v \"$cc\" || { echo \"there is no program '$cc'\" >&2; exit; }\n"
    "  \"$cc\" -dumpspecs >/dev/null 2>&1 && flags=\"$flags -fschedule-insns -fsched-pressure\"\n"
    "  umask 077\n"
    "  draft=$(mktemp \"$entry.XXXXXX\") || exit\n"
    "  trap 'rm -f \"$draft\" \"$draft.gz\"' EXIT\n"
    "  trap exit HUP PIPE TERM USR1 XCPU\n"
    "  { gzip -dc <&3 && cat <&4; } | nice -n \"$niceness\" \"$cc\" -o \"$draft\" -x c - $flags 5>&- &&\n"
    "    gzip -1 <\"$draft\" >\"$draft.gz\" && mv -f \"$draft.gz\" \"$entry\"\n"
    ") &";

/* A static program could crash if it loaded a C library other than the one that it was built with. */
#ifdef BALE_STATIC
#define LIBRARIES "-nostdlib"
#else
#define LIBRARIES "-lm"
#endif

#define SYMBOL "bale_%016" PRIx64

/* As kernel/CMakeLists.txt has them for the kernels. ARM's tiny code model loads a constant in one instruction. */
static char *flags_for(const bale_compilation *c)
{
    static const char *const of_backends[] = {
        [BALE_BACKEND_PORTABLE] = "-DBALE_BUILD_PORTABLE -DBALE_VECTOR_BITS=128",
        [BALE_BACKEND_NEON] = "-DBALE_BUILD_NEON -DBALE_VECTOR_BITS=128 -mcmodel=tiny",
        [BALE_BACKEND_AVX2] = "-DBALE_BUILD_AVX2 -DBALE_VECTOR_BITS=256 -mavx2 -mfma",
#ifdef BALE_EMULATE_AVX512
        [BALE_BACKEND_AVX512] = "-DBALE_BUILD_AVX512 -DBALE_VECTOR_BITS=512 -mavx2 -mfma -O1",
#else
        [BALE_BACKEND_AVX512] = "-DBALE_BUILD_AVX512 -DBALE_VECTOR_BITS=512 -mavx512f -mavx512dq -mfma",
#endif
    };
    return bale_format("-std=gnu11 -O2 -w -pipe -shared -fPIC -fno-fast-math -ffp-contract=off -fno-math-errno "
                       "-fno-stack-protector -DBALE_WIDEST=%d -DBALE_REAL_BITS=%zu %s " LIBRARIES,
                       BALE_WIDEST, 8 * bale_real_size(c->precision), of_backends[c->backend]);
}

/* Its code will be run, so no one else may be able to change it. */
static bool is_private(const struct stat *file)
{
    return file->st_uid == geteuid() && !(file->st_mode & (S_IWGRP | S_IWOTH));
}

/* With any above it. Returns an errno. */
static int make_folder(const char *folder)
{
    if (bale_is_folder(folder))
        return 0;
    char *copy = strdup(folder);
    const int error = copy ? make_folder(dirname(copy)) : ENOMEM;
    free(copy);
    return error || mkdir(folder, 0700) == 0 || errno == EEXIST ? error : errno;
}

static bale_status make_private_folder(const char *folder)
{
    const int error = make_folder(folder);
    struct stat status;
    if (error || stat(folder, &status) != 0)
        return bale_fail(BALE_EFILE, "cannot make %s, the cache of native code: %s; XDG_CACHE_HOME moves it", folder,
                         strerror(error ? error : errno));
    if (!is_private(&status))
        return bale_fail(BALE_EFILE, "others can write to %s, so it cannot be the cache of native code", folder);
    return BALE_OK;
}

bale_status bale_compilation_prepare(bale_compilation *compilation)
{
    bale_compilation *c = compilation;
    const char *cache = secure_getenv("XDG_CACHE_HOME");
    const char *home = secure_getenv("HOME");
    const bool has_cache = cache && *cache == '/';
    if (!has_cache && !(home && *home == '/'))
        return bale_fail(BALE_EUNSUPPORTED, "native code needs a cache, but neither XDG_CACHE_HOME nor HOME is set");
    struct rlimit limit; /* which holds for files in memory too, on pain of a signal */
    if (getrlimit(RLIMIT_FSIZE, &limit) == 0 && limit.rlim_cur < LARGEST_FILE)
        return bale_fail(BALE_EUNSUPPORTED, "native code needs files larger than this process may write");
    c->flags = flags_for(c);
    const char *const parts[] = {bale_prelude_hash, c->text, c->flags ? c->flags : ""};
    for (size_t i = 0; i < BALE_COUNT_OF(parts); i++)
        c->hash = bale_hash_bytes(parts[i], strlen(parts[i]), c->hash);
    c->folder = has_cache ? bale_format("%s/bale", cache) : bale_format("%s/.cache/bale", home);
    c->entry = c->folder ? bale_format("%s/native-" BALE_PROCESSOR "-%016" PRIx64, c->folder, c->hash) : NULL;
    return c->flags && c->entry ? make_private_folder(c->folder) : bale_out_of_memory();
}

static void close_if_open(int descriptor)
{
    if (descriptor >= 0)
        close(descriptor);
}

void bale_compilation_free(bale_compilation *compilation)
{
    if (compilation->library) {
        dlclose(compilation->library);
        close(compilation->descriptor);
    }
    free(compilation->flags);
    free(compilation->folder);
    free(compilation->entry);
}

/* Returns its descriptor, or -1. */
static int file_in_memory(const void *bytes, size_t count)
{
    const int file = memfd_create("bale", MFD_CLOEXEC);
    if (file < 0 || pwrite(file, bytes, count, 0) == (ssize_t)count)
        return file;
    close(file);
    return -1;
}

/* Returns the descriptor of the library in an entry, or -1 if that is damaged or not private. */
static int unpack(int entry)
{
    struct stat status;
    if (fstat(entry, &status) != 0 || !is_private(&status))
        return -1;
    futimens(entry, NULL); /* so that it is among the last to be dropped */
    char *bytes = bale_allocate_sparse(2, LARGEST_FILE);
    struct libdeflate_decompressor *decompressor = libdeflate_alloc_decompressor();
    const ssize_t count = bytes && decompressor ? read(entry, bytes + LARGEST_FILE, LARGEST_FILE) : -1;
    size_t size = 0;
    const bool is_sound = count > 0 && libdeflate_gzip_decompress(decompressor, bytes + LARGEST_FILE, (size_t)count,
                                                                  bytes, LARGEST_FILE, &size) == LIBDEFLATE_SUCCESS;
    const int library = is_sound ? file_in_memory(bytes, size) : -1;
    libdeflate_free_decompressor(decompressor);
    free(bytes);
    return library;
}

const void *bale_compilation_load(bale_compilation *compilation)
{
    struct stat status;
    if (stat(compilation->entry, &status) != 0)
        return NULL;
    const int entry = open(compilation->entry, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    const int descriptor = entry < 0 ? -1 : unpack(entry);
    close_if_open(entry);
    char name[32];
    snprintf(name, sizeof name, "/proc/self/fd/%d", descriptor);
    void *library = descriptor < 0 ? NULL : dlopen(name, RTLD_NOW | RTLD_LOCAL);
    snprintf(name, sizeof name, SYMBOL, compilation->hash);
    const void *address = library ? dlsym(library, name) : NULL;
    if (address) {
        compilation->library = library;
        compilation->descriptor = descriptor; /* or dlopen would take the next library of that name for this one */
        return address;
    }
    if (library)
        dlclose(library);
    close_if_open(descriptor);
    compilation->rejected = status.st_ino; /* it stays, since the fault may be this process's alone */
    return NULL;
}

static bool is_built(const bale_compilation *c)
{
    struct stat status;
    return stat(c->entry, &status) == 0 && status.st_ino != c->rejected;
}

static int is_entry(const struct dirent *file) { return strncmp(file->d_name, "native-", strlen("native-")) == 0; }

static time_t last_use(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 ? status.st_mtime : 0;
}

typedef struct {
    time_t used;
    const char *path;
} cached_file;

static int newest_first(const void *a, const void *b)
{
    const time_t first = ((const cached_file *)a)->used;
    const time_t second = ((const cached_file *)b)->used;
    return (first < second) - (first > second);
}

/* A full cache loses the half that has been unused for longest. */
static void make_room(const char *folder)
{
    char **paths = NULL;
    size_t count = 0;
    const bool is_full = bale_list_folder(folder, is_entry, &paths, &count) == BALE_OK && count >= MOST_FILES;
    cached_file *files = is_full ? calloc(count, sizeof *files) : NULL;
    if (files) {
        for (size_t i = 0; i < count; i++)
            files[i] = (cached_file){last_use(paths[i]), paths[i]};
        qsort(files, count, sizeof *files, newest_first);
        for (size_t i = MOST_FILES / 2; i < count; i++)
            unlink(files[i].path);
    }
    free(files);
    bale_free_paths(paths, count);
}

/* It has none of this process's streams, which a caller may be waiting to see closed. Returns an errno. */
static int run_shell(char *const *arguments, const int descriptors[DESCRIPTORS])
{
    posix_spawn_file_actions_t actions;
    int error = posix_spawn_file_actions_init(&actions);
    if (error)
        return error;
    int copies[DESCRIPTORS]; /* above those that they replace, so that none is overwritten first */
    for (int i = 0; i < DESCRIPTORS; i++) {
        copies[i] = descriptors[i] < 0 ? -1 : fcntl(descriptors[i], F_DUPFD_CLOEXEC, DESCRIPTORS);
        if (!error)
            error = descriptors[i] < 0 ? posix_spawn_file_actions_addopen(&actions, i, "/dev/null", O_RDWR, 0)
                                       : posix_spawn_file_actions_adddup2(&actions, copies[i], i);
    }
#if __GLIBC_PREREQ(2, 34)
    error = error ? error : posix_spawn_file_actions_addclosefrom_np(&actions, DESCRIPTORS);
#endif
    pid_t shell = 0;
    error = error ? error : posix_spawn(&shell, "/bin/sh", &actions, NULL, arguments, environ);
    posix_spawn_file_actions_destroy(&actions);
    for (int i = 0; i < DESCRIPTORS; i++)
        close_if_open(copies[i]);
    while (!error && waitpid(shell, NULL, 0) < 0 && errno == EINTR)
        continue;
    return error;
}

/* What the script says goes to `messages`, which may be -1. Returns an errno. */
static int start_script(const bale_compilation *c, bool only_when_idle, int lock, int messages)
{
    make_room(c->folder);
    char *text = bale_format("#define EXPORTED " SYMBOL "\n%s", c->hash, c->text);
    const int descriptors[] = {-1,
                               -1,
                               messages,
                               file_in_memory(bale_prelude, bale_prelude_size),
                               text ? file_in_memory(text, strlen(text)) : -1,
                               lock};
    char *const arguments[] = {"sh", "-c", (char *)script, "sh", only_when_idle ? "19" : "0", c->entry, c->flags, NULL};
    const int error = descriptors[PRELUDE] >= 0 && descriptors[TEXT] >= 0 ? run_shell(arguments, descriptors) : ENOMEM;
    close_if_open(descriptors[PRELUDE]);
    close_if_open(descriptors[TEXT]);
    free(text);
    return error;
}

/* Returns its descriptor, or -1. Its file's time is when it was last taken. */
static int open_lock(const bale_compilation *c, bool only_when_idle)
{
    char *path = bale_format("%s/lock-%" PRIu64, c->folder, c->hash % LOCKS + (only_when_idle ? LOCKS : 0));
    const int lock = path ? open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0600) : -1;
    free(path);
    return lock;
}

/* Where there are no locks it succeeds. Each process then builds its own entry, and the last one stays. */
static bool try_lock(int lock)
{
    if (flock(lock, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK)
        return false;
    futimens(lock, NULL);
    return true;
}

bool bale_compilation_start(const bale_compilation *compilation, bool only_when_idle)
{
    const int lock = open_lock(compilation, only_when_idle);
    if (lock < 0)
        return true;
    const bool is_free = try_lock(lock);
    if (is_free && !is_built(compilation))
        start_script(compilation, only_when_idle, lock, -1);
    struct stat status;
    const bool is_starved =
        !is_free && only_when_idle && fstat(lock, &status) == 0 && time(NULL) - status.st_mtime > SECONDS_TO_STARVE;
    close(lock);
    return is_starved ? bale_compilation_start(compilation, false) : is_free;
}

/* Until the script has ended, which closes the pipe. It keeps the start of what comes. */
static bale_status read_messages(int messages, char *said, size_t size)
{
    for (size_t length = 0;;) {
        BALE_TRY(bale_check_interrupt());
        if (poll(&(struct pollfd){messages, POLLIN, 0}, 1, MILLISECONDS_BETWEEN_POLLS) <= 0)
            continue;
        char piece[256];
        const ssize_t count = read(messages, piece, sizeof piece);
        if (count <= 0)
            return BALE_OK;
        snprintf(said + length, size - length, "%.*s", (int)count, piece);
        length = strlen(said);
    }
}

static bale_status run_script(const bale_compilation *c, int lock)
{
    int ends[2] = {-1, -1};
    const int error = pipe2(ends, O_CLOEXEC) == 0 ? start_script(c, false, lock, ends[1]) : errno;
    close_if_open(ends[1]);
    char said[BALE_MESSAGE_SIZE / 4] = "";
    const bale_status status = error ? bale_fail(BALE_EUNSUPPORTED, "cannot start a compiler: %s", strerror(error))
                                     : read_messages(ends[0], said, sizeof said);
    close_if_open(ends[0]);
    if (status != BALE_OK || is_built(c))
        return status;
    if (bale_is_asked_to_stop()) /* by a signal that has ended the compiler too */
        return bale_stopped();
    for (size_t length = strlen(said); length > 0 && said[length - 1] == '\n';)
        said[--length] = '\0';
    return bale_fail(BALE_EUNSUPPORTED,
                     "cannot build native code, which needs GCC or Clang as cc, or its name alone in BALE_CC%s%s",
                     *said ? ":\n" : "", said);
}

bale_status bale_compilation_build(const bale_compilation *compilation)
{
    if (is_built(compilation))
        return BALE_OK;
    const int lock = open_lock(compilation, false);
    if (lock < 0)
        return bale_write_failure(compilation->folder, errno);
    const double deadline = bale_now() + SECONDS_OF_PATIENCE;
    while (!try_lock(lock) && !is_built(compilation) && bale_now() < deadline && !bale_is_interrupted())
        poll(NULL, 0, MILLISECONDS_BETWEEN_POLLS);
    bale_status status = bale_check_interrupt();
    if (status == BALE_OK && !is_built(compilation))
        status = run_script(compilation, lock);
    close(lock);
    return status;
}
