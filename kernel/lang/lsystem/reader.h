/* The statements of a cpfg or logo model, and of its view file. */
#ifndef BALE_LANG_LSYSTEM_READER_H
#define BALE_LANG_LSYSTEM_READER_H

#include "lang/lsystem/scanner.h"

typedef enum {
    /* These need a colon. The first few may stand in a view file. */
    BALE_DIRECTIVE_NUMBER,
    BALE_DIRECTIVE_TROPISM,
    BALE_DIRECTIVE_LINE_STYLE,
    BALE_DIRECTIVE_FUNCTION,
    BALE_DIRECTIVE_SURFACE,
    BALE_DIRECTIVE_QUERY_TIME,
    BALE_DIRECTIVE_PAST_CUT,
    BALE_DIRECTIVE_MAXIMUM_DEPTH,
    BALE_DIRECTIVE_WALL,
    BALE_DIRECTIVE_AXIOM,
    BALE_DIRECTIVE_RULES,
    BALE_DIRECTIVE_LIST,
    BALE_DIRECTIVE_BLOCK,
    BALE_DIRECTIVE_ARRAYS,
    /* These do not. */
    BALE_DIRECTIVE_LABEL,
    BALE_DIRECTIVE_RING,
    BALE_DIRECTIVE_SECTION,
    BALE_DIRECTIVE_END,
    BALE_DIRECTIVE_NOTHING,
    BALE_DIRECTIVE_UNSUPPORTED
} bale_directive_kind;

typedef enum { BALE_IGNORE, BALE_CONSIDER, BALE_LIST_KINDS } bale_list_kind;

/* cpfg has two ways to write a tropism, and a view file often has both. */
typedef enum {
    BALE_TROPISM,
    BALE_ELASTICITY,
    BALE_OLDER_TROPISM,
    BALE_OLDER_ELASTICITY,
    BALE_TROPISM_KEYS,
    BALE_TORQUE = BALE_TROPISM_KEYS
} bale_tropism_key;

typedef struct {
    const char *name;
    bale_directive_kind kind;
    int which; /* a key, or a kind of list, block or rule */
} bale_directive;

typedef struct {
    const bale_source *source;
    bale_span at;
    bale_excerpt path;
    int samples; /* or 0 */
    bool is_set;
} bale_function_line;

typedef struct {
    const bale_source *source;
    bale_span at;
    bale_excerpt text; /* after the colon */
} bale_surface_line;

typedef struct {
    bale_scanner scanner;
    bale_excerpt key; /* of the directive that is being read */
    bale_rule_kind section;
    bale_keyed_value tropisms[BALE_TROPISM_KEYS][3];         /* an elasticity has only the first */
    const bale_source *tropism_line, *past_cut, *line_style; /* the last that had each */
    bale_function_line *functions;
    bale_surface_line *surfaces;
    uint32_t function_count, surface_count;
    bool has_list[BALE_LIST_KINDS], has_block[BALE_BLOCK_KINDS];
    bool has_axiom, ended;
    bool lists_rules; /* so a comma after a rule is no symbol */
} bale_reader;

static inline bool bale_reads_view(const bale_reader *r) { return r->scanner.source == &r->scanner.grammar->view; }

/* What stands before the colon or the equals sign of a line, or else the whole of it. */
bale_excerpt bale_key_of(const char *line);

/* NULL if the line starts with none. */
const bale_directive *bale_find_directive(const char *line);

/* The book's  n = 5, δ = 25.7 */
bool bale_is_header(const char *line);

/* A view file's unknown keys are ignored, so a misspelling of a known one must be caught. */
bool bale_is_misspelt_key(const char *line);

bale_status bale_refuse_statement(const bale_reader *r, const char *line);

/* These read the statement that the scanner holds. */
bale_status bale_read_directive(bale_reader *r, const bale_directive *directive);
bale_status bale_read_header(bale_reader *r);

/* Whether to read a key that `earlier` has set, if it is not NULL. The model is read first, and wins over the view. */
bale_status bale_claim_key(const bale_reader *r, const bale_source *earlier, bool *is_free);
bale_status bale_scan_key_value(bale_scanner *s, bale_keyed_value *key);

/* The first keeps the rest of a `function:` line. Once both files are read, the second loads them, if any is used. */
bale_status bale_note_function(bale_reader *r, bool is_set);
bale_status bale_load_functions(bale_reader *r);

/* The same for a `surface:` line. Only those whose symbols are used are loaded. */
bale_status bale_note_surface(bale_reader *r);
bale_status bale_load_surfaces(bale_reader *r);

bale_status bale_read_wall(bale_reader *r);

/* The second settles which tropisms act, once both files are read. */
bale_status bale_read_tropism(bale_reader *r, bale_tropism_key key);
bale_status bale_choose_tropism(bale_reader *r);

#endif
