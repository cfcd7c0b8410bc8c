#include "cli/output/dot.h"

#include "cli/output/message.h"

#include <stdio.h>
#include <stdlib.h>

void ph_dot_print(const char *text)
{
    char *printable = ph_printable(text);
    for (const char *at = printable; *at; at++) {
        if (*at == '"' || *at == '\\')
            putchar('\\');
        /* Graphviz expands entities in any label. */
        if (*at == '&')
            fputs("&amp;", stdout);
        else
            putchar(*at);
    }
    free(printable);
}
