/* dot.h: text inside a graph for Graphviz. */
#ifndef PH_CLI_OUTPUT_DOT_H
#define PH_CLI_OUTPUT_DOT_H

/* Prints the text so that, between double quotes, a label shows it as it is. */
void ph_dot_print(const char *text);

#endif
