/* SQLite's backup API needs a file to write to, and most builds lack sqlite_dbpage. So this follows
 * the formats at sqlite.org/fileformat2.html and sqlite.org/walformat.html, which are stable.
 *
 * While a read transaction lasts, a checkpoint changes only those pages of the database file that
 * the transaction takes from the log, and those frames of the log stay as they are. */
#include "daemon/store/backup.h"

#include "daemon/store/catalog.h"
#include "daemon/store/sql.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

enum { LOG_HEADER_BYTES = 32, FRAME_HEADER_BYTES = 24 };

/* Two bytes of SQLite's header say whether the file uses a write-ahead log. A store in use does. */
enum { PAGE_SIZE_OFFSET = 16, LOG_MARK_OFFSET = 18, PAGE_COUNT_OFFSET = 28 };
static const uint8_t without_log[] = {1, 1};

/* The log's index starts with two copies of a header, which every commit changes. */
enum { INDEX_VERSION = 3007000, INDEX_BLOCK_BYTES = 32768 };
enum { VERSION_WORD = 0, LAST_FRAME_WORD = 4, HEADER_WORDS = 12, MOVED_FRAMES_WORD = 24 };

typedef struct {
    uint32_t words[MOVED_FRAMES_WORD + 1];
} log_index;

static uint32_t big_endian_at(const uint8_t *bytes)
{
    return (uint32_t)bytes[0] << 24 | (uint32_t)bytes[1] << 16 | (uint32_t)bytes[2] << 8 | bytes[3];
}

bool backup_check_restored(const char *path, int fd, failure *why)
{
    uint8_t header[PAGE_COUNT_OFFSET + sizeof(uint32_t)];
    struct stat file;
    if (pread(fd, header, sizeof header, 0) != sizeof header || fstat(fd, &file) != 0 ||
        memcmp(header + LOG_MARK_OFFSET, without_log, sizeof without_log) != 0)
        return true;
    uint64_t whole = (uint64_t)(big_endian_at(header + PAGE_SIZE_OFFSET) >> 16) *
                     big_endian_at(header + PAGE_COUNT_OFFSET);
    if ((uint64_t)file.st_size < whole)
        return fail(why, FAIL_DAMAGED,
                    "it is damaged: a backup that was cut short at %jd of %" PRIu64 " bytes",
                    (intmax_t)file.st_size, whole);
    return !db_log_bytes(path) ||
           fail(why, FAIL_INTERNAL,
                "it is a backup, but the -wal file beside it is from another store: move the -wal "
                "and -shm files away");
}

/* The writer may be changing it, which shows as a difference between two readings. */
__attribute__((no_sanitize("thread"))) static log_index read_index(const backup_reader *self)
{
    log_index index = {0};
    volatile void *shared = NULL;
    db_check(self->db, self->file->pMethods->xShmMap(self->file, 0, INDEX_BLOCK_BYTES, 0, &shared));
    /* Backwards, so that the header is read after the count that it vouches for. */
    for (size_t i = PH_LENGTH(index.words); shared && i-- > 0;)
        index.words[i] = __atomic_load_n((volatile uint32_t *)shared + i, __ATOMIC_SEQ_CST);
    return index;
}

/* Returns the index as of the commit that the new transaction sees. */
static log_index begin_between_commits(backup_reader *self)
{
    enum { MOST_TRIES = 10000, HEADER_BYTES = HEADER_WORDS * sizeof(uint32_t) };
    database *db = self->db;
    for (unsigned tries = 0; tries < MOST_TRIES && db_ok(db); tries++) {
        db_run(db, "COMMIT");
        log_index before = read_index(self);
        db_begin_reading(db);
        self->page_count = (uint32_t)db_number(db, "PRAGMA page_count");
        log_index after = read_index(self);
        if (memcmp(before.words, after.words, HEADER_BYTES) == 0 &&
            memcmp(after.words, after.words + HEADER_WORDS, HEADER_BYTES) == 0)
            return after;
    }
    if (db_ok(db))
        fail(&db->why, FAIL_BUSY, "the store is too busy to start a backup: try again");
    return (log_index){0};
}

/* As for SQLite, what lies beyond the end of the database file is zeroes. */
static void read_at(backup_reader *self, sqlite3_file *from, uint32_t size, uint64_t offset)
{
    errno = 0;
    int result = from->pMethods->xRead(from, self->page, (int)size, (sqlite3_int64)offset);
    if (result != SQLITE_OK && (result != SQLITE_IOERR_SHORT_READ || from == self->log))
        fail(&self->db->why, FAIL_INTERNAL, "cannot read the store: %s",
             errno ? strerror(errno) : sqlite3_errstr(result));
}

static uint64_t offset_of_frame(const backup_reader *self, uint32_t frame)
{
    return LOG_HEADER_BYTES + (uint64_t)(frame - 1) * (FRAME_HEADER_BYTES + self->page_size);
}

static void find_frames(backup_reader *self, const log_index *index)
{
    self->frames = must_have(calloc((size_t)self->page_count + 1, sizeof *self->frames));
    for (uint32_t frame = index->words[MOVED_FRAMES_WORD] + 1;
         frame <= index->words[LAST_FRAME_WORD] && db_ok(self->db); frame++) {
        read_at(self, self->log, FRAME_HEADER_BYTES, offset_of_frame(self, frame));
        uint32_t page = big_endian_at(self->page);
        if (page <= self->page_count)
            self->frames[page] = frame;
    }
}

bool backup_begin(backup_reader *self, database *db)
{
    *self = (backup_reader){.db = db};
    db_begin_reading(db);
    db_run(db, "PRAGMA schema_version"); /* opens the log */
    self->page_size = (uint32_t)db_number(db, "PRAGMA page_size");
    if (!db_ok(db))
        return false;
    sqlite3_file_control(db->handle, "main", SQLITE_FCNTL_FILE_POINTER, (void *)&self->file);
    sqlite3_file_control(db->handle, "main", SQLITE_FCNTL_JOURNAL_POINTER, (void *)&self->log);
    log_index index = begin_between_commits(self);
    self->seq = catalog_seq(db);
    if (!db_ok(db))
        return false;
    if (index.words[VERSION_WORD] != INDEX_VERSION)
        return fail(&db->why, FAIL_INTERNAL, "SQLite %s has an unknown format of write-ahead log",
                    sqlite3_libversion());
    self->bytes = (uint64_t)self->page_count * self->page_size;
    self->page = must_have(malloc(self->page_size));
    find_frames(self, &index);
    return db_ok(db);
}

const void *backup_next_page(backup_reader *self)
{
    if (self->pages_read == self->page_count || !db_ok(self->db))
        return NULL;
    uint32_t page = ++self->pages_read;
    uint32_t frame = self->frames[page];
    if (frame)
        read_at(self, self->log, self->page_size,
                offset_of_frame(self, frame) + FRAME_HEADER_BYTES);
    else
        read_at(self, self->file, self->page_size, (uint64_t)(page - 1) * self->page_size);
    if (page == 1)
        memcpy(self->page + LOG_MARK_OFFSET, without_log, sizeof without_log);
    return db_ok(self->db) ? self->page : NULL;
}

bool backup_end(backup_reader *self, failure *why)
{
    free(self->frames);
    free(self->page);
    return db_finish(self->db, why);
}
