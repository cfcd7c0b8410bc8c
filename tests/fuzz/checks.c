#include "checks.h"

#include "base/error.h"

#include <profhub/analysis.h>
#include <stdio.h>
#include <stdlib.h>
#define ZLIB_CONST
#include <zlib.h>

void check_failed(const char *condition, const char *file, int line)
{
    fprintf(stderr, "%s:%d: check failed: %s\n", file, line, condition);
    abort();
}

bool same_bytes(const ph_buffer *a, const ph_buffer *b)
{
    return a->size == b->size && (!a->size || memcmp(a->data, b->data, a->size) == 0);
}

void check_refusal(ph_status status, const ph_error *err)
{
    CHECK(status != PH_ENOMEM);
    CHECK(err->message[0] && ph_text_is_printable(err->message, strlen(err->message)));
}

ph_profile *profile_from(const char *text)
{
    ph_profile *profile = ph_profile_new();
    CHECK(ph_profile_add(profile, text, strlen(text), NULL, NULL) == PH_OK);
    return profile;
}

static bool append(void *buffer, const void *data, size_t size)
{
    ph_put_bytes(buffer, data, size);
    return true;
}

bool put_profile(ph_buffer *out, const ph_profile *profile, ph_format format, unsigned options)
{
    ph_status status = ph_profile_write(profile, format, options, append, out, NULL);
    CHECK(status == PH_OK || status == PH_EUNSUPPORTED);
    return status == PH_OK;
}

void put_gzip(ph_buffer *out, const void *data, size_t size)
{
    enum { SMALL_GZIP_WINDOW = 16 + 9, LEAST_MEMORY = 1 };
    z_stream stream = {.next_in = data, .avail_in = (uInt)size};
    CHECK(deflateInit2(&stream, Z_BEST_SPEED, Z_DEFLATED, SMALL_GZIP_WINDOW, LEAST_MEMORY,
                       Z_DEFAULT_STRATEGY) == Z_OK);
    stream.avail_out = (uInt)deflateBound(&stream, size);
    CHECK(ph_buffer_reserve(out, stream.avail_out));
    stream.next_out = out->data + out->size;
    CHECK(deflate(&stream, Z_FINISH) == Z_STREAM_END);
    out->size += stream.total_out;
    deflateEnd(&stream);
}

void analyse(const ph_profile *profile)
{
    enum { TOP = 8 };
    ph_summary summary;
    ph_hot_list hot;
    ph_call_list candidates;
    CHECK(ph_summary_compute(profile, &summary, NULL) == PH_OK);
    CHECK(ph_hot_list_compute(profile, summary.hot_threshold, TOP, &hot, NULL) == PH_OK);
    CHECK(ph_candidates_rank(profile, NULL, TOP, &candidates, NULL) == PH_OK);
    for (size_t i = 1; i < candidates.count; i++)
        CHECK(candidates.items[i - 1].count >= candidates.items[i].count);
    ph_call_list_free(&candidates);
    ph_hot_list_free(&hot);
}
