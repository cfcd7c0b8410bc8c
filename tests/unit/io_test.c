/* io_test.c: formats by name, detection, and the reports of reading and writing. */
#include "profiles.h"
#include "samples.h"

#include "support/bodies.h"
#include "support/expect.h"

#include <profhub/io.h>

static void add_line(void *lines, const char *warning)
{
    *(const char **)lines = format("%s%s\n", *(const char **)lines, warning);
}

static ph_file_type type_of(blob file)
{
    ph_file_type type = {.size = sizeof type};
    cr_assert_eq(ph_format_detect(file.data, file.size, NULL, &type, NULL), PH_OK);
    return type;
}

Test(io, every_format_is_found_by_name_written_detected_and_read)
{
    static const char text[] = "f:7:7\n 1: 7\n";
    size_t count = 0;
    for (const ph_format_info *info; (info = ph_format_at(count)); count++) {
        cr_expect_eq(ph_format_find(info->name), info);
        cr_expect_gt(strlen(info->description), 0);
        blob file = converted(text, info->format, 0);
        cr_expect_eq(type_of(file).format, info, "%s", info->name);
        cr_expect_eq(info->is_text, !memchr(file.data, 0, file.size), "%s", info->name);
        ph_profile *profile = profile_of_blob(file);
        expect_count(ph_profile_samples(profile), 7);
        ph_profile_free(profile);
    }
    cr_expect_gt(count, PH_FORMAT_PPROF);
    cr_expect_eq(ph_format_find("GCOV")->format, PH_FORMAT_GCOV);
    cr_expect_null(ph_format_find("json"));
}

Test(io, detection_looks_inside_compression_and_names_other_files)
{
    ph_file_type packed = type_of(body_gzip(converted(line_sample, PH_FORMAT_BINARY, 0)));
    expect_text(packed.compression, "gzip");
    expect_text(packed.format->name, "binary");
    cr_expect_null(type_of(blob_of(line_sample)).compression);
    cr_expect_null(type_of((blob){"PK\5\6", 4}).format);

    ph_error err;
    cr_expect_eq(ph_format_detect("\177ELF", 4, NULL, &packed, &err), PH_EFORMAT);
    expect_contains(err.message, "an ELF program");
}

static const char *warnings_of_reading(const char *text, size_t report_size)
{
    ph_profile *profile = ph_profile_new();
    ph_read_report report = {.size = report_size, .unsymbolized_samples = 99};
    cr_assert_eq(ph_profile_read(profile, text, strlen(text), NULL, &report, NULL), PH_OK);
    expect_count(report.unsymbolized_samples, report_size == sizeof report ? 0 : 99);
    const char *lines = "";
    ph_read_warnings(&report, add_line, (void *)&lines);
    ph_profile_free(profile);
    return lines;
}

Test(io, reading_warns_also_through_an_older_and_shorter_report)
{
    const size_t sizes[] = {sizeof(ph_read_report), offsetof(ph_read_report, unsymbolized_samples)};
    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        expect_text(warnings_of_reading(line_sample, sizes[i]), "");
        expect_contains(warnings_of_reading("f:0:0\n 1: 0\n", sizes[i]), "has no samples");
        expect_text(warnings_of_reading("f:18446744073709551615:0\nf:1:0\n", sizes[i]),
                    "counts saturate at 18446744073709551615\n");
    }
}

Test(io, losses_become_warnings_in_the_order_of_their_bits)
{
    const char *lines = "";
    ph_write_warnings(PH_FORMAT_GCOV, PH_FIRST_FORMAT_LOSS | PH_LOST_ATTRIBUTES, add_line,
                      (void *)&lines);
    expect_text(lines, "this format cannot hold attributes; extbinary can\n"
                       "this format has no totals; its readers take the sum of the lines\n");
}
