/* Failing with a message. */
#ifndef BALE_BASE_STATUS_H
#define BALE_BASE_STATUS_H

#include <bale/status.h>

#define BALE_PRINTF(format_index) __attribute__((format(printf, (format_index), (format_index) + 1)))

enum { BALE_MESSAGE_SIZE = 2048 };

/* Sets what bale_message() returns on this thread. The old message may be among the arguments. Where the format names
 * an option, as --force or --%s, a caller who has no command line gets 'force'. */
void bale_set_message(const char *format, ...) BALE_PRINTF(1);

/* Keeps the dashes. Call it before any threads start. */
void bale_use_command_line_spelling(void);

/* Spells the options in an argument of a message as those in its format are. The result lasts until the next call. */
const char *bale_spell_options(const char *text);

/* A checkpoint is of no use. Callers get BALE_EFILE for it, without the usual advice to resume. */
#define BALE_ECHECKPOINT ((bale_status)(BALE_EMPI + 1))

/* A macro, so that static analysis sees which status comes back. */
#define bale_fail(status, ...) (bale_set_message(__VA_ARGS__), (bale_status)(status))
#define bale_out_of_memory() bale_fail(BALE_EMEMORY, "out of memory")
#define bale_stopped() bale_fail(BALE_STOPPED, "the run was asked to stop")
#define bale_null_argument() bale_fail(BALE_EARGUMENT, "%s was given a null pointer", __func__)

/* Where warnings go. `warn` may be NULL. */
typedef struct {
    void (*warn)(void *context, const char *warning);
    void *context;
} bale_warner;

/* Passes on bale_message(). */
static inline void bale_emit_warning(bale_warner warner)
{
    if (warner.warn)
        warner.warn(warner.context, bale_message());
}

#define bale_warner_of(options) ((bale_warner){(options)->warn, (options)->context})
#define bale_warn(warner, file, format, ...) \
    (bale_set_message("%s: warning: " format, (file), __VA_ARGS__), bale_emit_warning(warner))

/* A status with its message, to outlast calls that may set another. */
typedef struct {
    bale_status status;
    char message[BALE_MESSAGE_SIZE];
} bale_outcome;

bale_outcome bale_keep_outcome(bale_status status);

static inline bale_status bale_recall_outcome(const bale_outcome *outcome)
{
    return outcome->status == BALE_OK ? BALE_OK : bale_fail(outcome->status, "%s", outcome->message);
}

/* Returns a failure to the caller. Only for places with nothing to release. */
#define BALE_TRY(call) \
    do { \
        const bale_status try_status = (call); \
        if (try_status != BALE_OK) \
            return try_status; \
    } while (0)

#endif
