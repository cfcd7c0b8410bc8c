/* error.h: filling in a ph_error, and showing untrusted text in its message. */
#ifndef PH_BASE_ERROR_H
#define PH_BASE_ERROR_H

#include <profhub/profile.h>

#include <string.h>

/* Sets the message and clears the place. Accepts a NULL `err`. */
void ph_error_set(ph_error *err, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* A macro, so that static analysis sees which status comes back. */
#define ph_fail(err, status, ...) (ph_error_set(err, __VA_ARGS__), (status))
#define ph_fail_memory(err) ph_fail(err, PH_ENOMEM, "out of memory")

typedef struct {
    char text[128];
} ph_excerpt;

/* The start of `text`, with whatever is not printable UTF-8 written as \xNN. */
ph_excerpt ph_excerpt_of(const char *text, size_t length);

/* For a "%s" in the same expression. */
#define PH_SHOW(string) (ph_excerpt_of(string, strlen(string)).text)

/* The bytes of the first character, or 0 if it is malformed or a control character. */
size_t ph_printable_prefix(const char *text, size_t length);

/* Whether the bytes are UTF-8 without control characters. */
bool ph_text_is_printable(const char *text, size_t length);

#endif
