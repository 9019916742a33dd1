/* What to say of a word that bale lacks. */
#ifndef BALE_LANG_EXPR_HINTS_H
#define BALE_LANG_EXPR_HINTS_H

#include "base/source.h"
#include "base/text.h"

typedef enum { BALE_AS_SETTING, BALE_AS_COMMAND, BALE_AS_FUNCTION, BALE_AS_NAME } bale_word_use;

/* "; " and what bale has in place of another language's word, or NULL. */
const char *bale_habit_hint(const bale_source *source, bale_span at, bale_word_use use);

/* That, or else the nearest spelling, or else nothing. */
bale_phrase bale_word_hint(const bale_source *source, bale_span at, bale_word_use use, const bale_spelling *spelling);

#endif
