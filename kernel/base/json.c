#include "base/json.h"

#include "base/text.h"

#include <math.h>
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

void bale_json_number(FILE *out, double number)
{
    char text[32] = "null";
    for (int digits = 15; digits <= 17 && isfinite(number); digits++) {
        snprintf(text, sizeof text, "%.*g", digits, number);
        if (strtod(text, NULL) == number)
            break;
    }
    char *comma = strchr(text, ',');
    if (comma)
        *comma = '.';
    fputs(text, out);
}

void bale_print_number(FILE *out, double number)
{
    if (isfinite(number))
        bale_json_number(out, number);
    else
        fprintf(out, "%g", isnan(number) ? (double)NAN : number);
}
