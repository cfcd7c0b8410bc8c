#include "cli/loader/loader.h"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

/* clang-format off */
PH_FORWARD(int, pcre2_pattern_convert_8,
           (PCRE2_SPTR pattern, size_t size, uint32_t options, PCRE2_UCHAR **out, size_t *out_size,
            pcre2_convert_context *context),
           (pattern, size, options, out, out_size, context))
PH_FORWARD_VOID(pcre2_converted_pattern_free_8, (PCRE2_UCHAR *pattern), (pattern))
PH_FORWARD(pcre2_code *, pcre2_compile_8,
           (PCRE2_SPTR pattern, size_t size, uint32_t options, int *error, size_t *offset,
            pcre2_compile_context *context),
           (pattern, size, options, error, offset, context))
PH_FORWARD_VOID(pcre2_code_free_8, (pcre2_code *code), (code))
PH_FORWARD(int, pcre2_get_error_message_8, (int error, PCRE2_UCHAR *out, size_t size),
           (error, out, size))
PH_FORWARD(pcre2_match_context *, pcre2_match_context_create_8, (pcre2_general_context *context),
           (context))
PH_FORWARD_VOID(pcre2_match_context_free_8, (pcre2_match_context *context), (context))
PH_FORWARD(int, pcre2_set_heap_limit_8, (pcre2_match_context *context, uint32_t limit),
           (context, limit))
PH_FORWARD(int, pcre2_set_match_limit_8, (pcre2_match_context *context, uint32_t limit),
           (context, limit))
PH_FORWARD(pcre2_match_data *, pcre2_match_data_create_8,
           (uint32_t pairs, pcre2_general_context *context),
           (pairs, context))
PH_FORWARD_VOID(pcre2_match_data_free_8, (pcre2_match_data *data), (data))
PH_FORWARD(int, pcre2_match_8,
           (const pcre2_code *code, PCRE2_SPTR subject, size_t size, size_t offset,
            uint32_t options, pcre2_match_data *data, pcre2_match_context *context),
           (code, subject, size, offset, options, data, context))
/* clang-format on */
