/* export_file.h: a selection as a file for the compiler, and the files that were made of it.
 *
 * A file's hash must be known before its first byte is sent. So a small one is written to memory,
 * where it stays for the next request, and a large one is written twice. */
#ifndef PROFHUBD_QUERY_EXPORT_FILE_H
#define PROFHUBD_QUERY_EXPORT_FILE_H

#include "daemon/query/query.h"
#include "daemon/query/rewriting.h"

#define EXPORT_PARAMETERS                                                                          \
    "format md5 compress symbol_list split_layout vtables no_vtables allow_empty "                 \
    "gcov_version max_size raw_counts " REWRITE_PARAMETERS

typedef struct {
    query query;
    ph_format format;
    unsigned options;
    bool omits_vtables_unasked;
    bool allow_empty;
    bool raw_counts;
    bool omits_symbols; /* that were asked for */
    uint64_t max_size;
    ph_rewrite_options steps;
    bool is_rewritten;
    ph_rewritten rewritten;
} exporter;

/* As query_open(), with the export's own parameters. */
bool exporter_open(exporter *self, request *req, database *db);
void exporter_close(exporter *self);

/* Adds to the reply's warnings. Keeps the content if it is at most `keep` bytes. Returns the file,
 * or NULL. */
written_file *exporter_write(exporter *self, uint64_t keep);

/* Writes the same bytes as that would, to the request's stream. */
void exporter_stream(exporter *self);

/* Those of the request's parameters that shape the file. To json_object_put(). */
json_object *export_options_of(const request *req);

/* Starts the reply with a file's hash as its ETag. False if the client has that file already. */
bool start_tagged_file(request *req, const char *sha256);

#endif
