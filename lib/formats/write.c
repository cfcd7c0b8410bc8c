#include "formats/write.h"

#include "transform/rewrite.h"

ph_status ph_writer_flush(ph_writer *w, ph_buffer *buffer)
{
    if (w->failed || buffer->failed)
        return ph_fail_memory(w->err);
    if (buffer->size && !w->sink(w->closure, buffer->data, buffer->size))
        return ph_fail(w->err, PH_EIO, "the output could not be written");
    buffer->size = 0;
    return PH_OK;
}

const ph_node *ph_writer_record(const ph_writer *w, size_t i)
{
    const ph_node *const *at = &w->records.items[i];
    if (i + PH_PREFETCH_LEAD < w->records.count)
        ph_node_prefetch(at[PH_PREFETCH_LEAD], at[PH_PREFETCH_LEAD / 2]);
    return *at;
}

bool ph_record_is_flat(const ph_node *record)
{
    return ph_node_count_kind(record, PH_INLINEE) == 0;
}

enum { GCOV_VERSIONS = PH_WRITE_GCOV_1 | PH_WRITE_GCOV_3 | PH_WRITE_GCOV_LLVM };

static const struct {
    const char *name;
    unsigned options;
    unsigned flags_lost;
    ph_status (*write)(ph_writer *writer);
} formats[] = {
    [PH_FORMAT_EXTBINARY] = {"extbinary",
                             PH_WRITE_MD5 | PH_WRITE_COMPRESSED | PH_WRITE_SYMBOL_LIST |
                                 PH_WRITE_SPLIT,
                             0, ph_write_extbinary},
    [PH_FORMAT_TEXT] = {"text", PH_WRITE_SPLIT, PH_FS_DISCRIMINATORS | PH_PARTIAL, ph_write_text},
    [PH_FORMAT_BINARY] = {"raw binary", 0, PH_FS_DISCRIMINATORS | PH_PARTIAL | PH_PREINLINED,
                          ph_write_raw},
    [PH_FORMAT_GCOV] = {"gcov", GCOV_VERSIONS, PH_FS_DISCRIMINATORS | PH_PARTIAL | PH_PREINLINED,
                        ph_write_gcov},
    [PH_FORMAT_PPROF] = {"pprof", 0, PH_FS_DISCRIMINATORS | PH_PARTIAL | PH_PREINLINED,
                         ph_write_pprof},
};

static ph_status check_request(const ph_profile *profile, ph_format format, unsigned options,
                               ph_error *err)
{
    if ((size_t)format >= PH_LENGTH(formats))
        return ph_fail(err, PH_EUNSUPPORTED, "unknown format %d", (int)format);
    unsigned lacking = options & ~(formats[format].options | PH_WRITE_NO_VTABLES);
    if (lacking)
        return ph_fail(err, PH_EUNSUPPORTED, "the %s format has no %s", formats[format].name,
                       lacking & PH_WRITE_MD5           ? "MD5 names: use extbinary"
                       : lacking & PH_WRITE_COMPRESSED  ? "compression: use extbinary"
                       : lacking & PH_WRITE_SYMBOL_LIST ? "symbol list: use extbinary"
                       : lacking & PH_WRITE_SPLIT       ? "split layout: use extbinary"
                                                        : "such option");
    if (options & PH_WRITE_SPLIT && profile->flags & PH_CONTEXTS)
        return ph_fail(err, PH_EUNSUPPORTED, "a profile with contexts has no split layout");
    if (format == PH_FORMAT_BINARY && profile->flags & PH_KIND_FLAGS)
        return ph_fail(err, PH_EUNSUPPORTED,
                       "the raw binary format cannot hold a profile that is %s: use extbinary",
                       ph_kind_description(profile->flags));
    if (__builtin_popcount(options & GCOV_VERSIONS) > 1)
        return ph_fail(err, PH_EUNSUPPORTED, "a gcov file has only one version");
    if (format == PH_FORMAT_GCOV && profile->flags & PH_PROBES)
        return ph_fail(err, PH_EUNSUPPORTED,
                       "the gcov format cannot hold a probe-based profile, as GCC matches samples "
                       "by line and has no pseudo probes: use extbinary");
    return PH_OK;
}

static ph_status reshape_for_gcov(ph_writer *w, ph_rewritten *nested)
{
    ph_status status =
        ph_rewrite(w->profile, &(ph_rewrite_options){.layout = PH_LAYOUT_NESTED}, nested, w->err);
    w->profile = nested->profile ? nested->profile : w->profile;
    if (status == PH_OK && !(w->options & PH_WRITE_GCOV_LLVM))
        status = ph_rewrite_sum_clones(w->profile, nested, w->err);
    w->profile = nested->profile ? nested->profile : w->profile;
    return status;
}

ph_status ph_profile_write_noting(const ph_profile *profile, ph_format format, unsigned options,
                                  ph_sink sink, void *closure, unsigned *lost, ph_error *err)
{
    bool raw = format == PH_FORMAT_BINARY || format == PH_FORMAT_GCOV;
    bool pprof = format == PH_FORMAT_PPROF;
    ph_writer w = {.profile = profile,
                   .options = options | (raw || pprof ? PH_WRITE_NO_VTABLES : 0U),
                   .err = err,
                   .sink = sink,
                   .closure = closure};
    ph_status status = check_request(profile, format, options, err);
    ph_rewritten nested = {0};
    if (status == PH_OK && format == PH_FORMAT_GCOV)
        status = reshape_for_gcov(&w, &nested);
    if (status == PH_OK)
        status = ph_writer_prepare(&w);
    if (status == PH_OK && w.has_hashed_names && format != PH_FORMAT_EXTBINARY)
        status = ph_fail(err, PH_EUNSUPPORTED,
                         "some functions are known only by their MD5 hash, which the %s format "
                         "cannot hold: use extbinary, or add a fragment that spells their names to "
                         "the same build",
                         formats[format].name);
    if (status == PH_OK) {
        unsigned without_vtables =
            options & PH_WRITE_NO_VTABLES ? PH_OMITTED_VTABLES : PH_LOST_VTABLES;
        *lost = (profile->flags & formats[format].flags_lost ? PH_LOST_FLAGS : 0U) |
                (raw && w.has_attributes ? PH_LOST_ATTRIBUTES : 0U) |
                (pprof && profile->flags & PH_PROBES ? PH_LOST_PROBES : 0U) |
                (w.dropped_vtables ? without_vtables : 0U);
        status = format == PH_FORMAT_GCOV ? ph_check_gcov(&w, lost) : PH_OK;
    }
    if (status == PH_OK)
        status = formats[format].write(&w);
    ph_writer_release(&w);
    ph_profile_free(nested.profile);
    return status;
}

ph_status ph_profile_write(const ph_profile *profile, ph_format format, unsigned options,
                           ph_sink sink, void *closure, ph_error *err)
{
    unsigned lost;
    return ph_profile_write_noting(profile, format, options, sink, closure, &lost, err);
}
