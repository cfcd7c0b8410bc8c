/* token.h: a bearer token, as a file or a variable holds it. */
#ifndef PH_COMMON_TOKEN_H
#define PH_COMMON_TOKEN_H

typedef struct {
    char text[512];
} ph_token;

/* Both drop a byte order mark and the white space around it. They return NULL, or the problem. */
const char *ph_token_parse(const char *text, ph_token *out);
const char *ph_token_read(const char *path, ph_token *out);

#endif
