#include "base/json.h"

#include "base/text.h"

#include <math.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

void bale_json_string(FILE *out, const char *text)
{
    fputc('"', out);
    while (*text) {
        const size_t length = bale_utf8_length(text);
        if (length == 0)
            fputs("\\ufffd", out);
        else if (*text == '"' || *text == '\\' || *text == '\n')
            fprintf(out, "\\%c", *text == '\n' ? 'n' : *text);
        else if ((unsigned char)*text < ' ')
            fprintf(out, "\\u%04x", (unsigned)*text);
        else
            fwrite(text, 1, length, out);
        text += length ? length : 1;
    }
    fputc('"', out);
}

/* Most numbers in a table are counts, for which printf is ten times too slow. */
static bale_number_text text_of_count(uint64_t count)
{
    bale_number_text result = {""};
    size_t length = 1;
    for (uint64_t rest = count; rest >= 10; rest /= 10)
        length++;
    for (; length > 0; count /= 10)
        result.text[--length] = (char)('0' + count % 10);
    return result;
}

bale_number_text bale_text_of_number(double number)
{
    if (!signbit(number) && number < 1e15 && number == (double)(uint64_t)number)
        return text_of_count((uint64_t)number);
    bale_number_text result;
    for (int digits = 15; digits <= 17; digits++) {
        snprintf(result.text, sizeof result.text, "%.*g", digits, isnan(number) ? (double)NAN : number);
        if (strtod(result.text, NULL) == number)
            break;
    }
    char *comma = strchr(result.text, ',');
    if (comma)
        *comma = '.';
    return result;
}

void bale_json_number(FILE *out, double number)
{
    fputs(isfinite(number) ? bale_text_of_number(number).text : "null", out);
}

void bale_print_number(FILE *out, double number) { fputs(bale_text_of_number(number).text, out); }
