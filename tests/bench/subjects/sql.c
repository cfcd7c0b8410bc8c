/* sql.c: runs a script on an empty SQLite database, and prints a hash of the rows. */
#include <inttypes.h>
#include <sqlite3.h>
#include <stdio.h>
#include <stdlib.h>

static int hash_row(void *context, int columns, char **values, char **names)
{
    (void)names;
    uint64_t *hash = context;
    for (int i = 0; i < columns; i++)
        for (const char *c = values[i]; c && *c; c++)
            *hash = *hash * 31 + (unsigned char)*c;
    return 0;
}

int main(int argc, char **argv)
{
    static char script[1 << 16];
    FILE *file = argc == 3 ? fopen(argv[1], "r") : NULL;
    if (!file) {
        fputs("usage: sql SCRIPT REPEATS\n", stderr);
        return 2;
    }
    size_t length = fread(script, 1, sizeof script - 1, file);
    fclose(file);
    script[length] = '\0';

    uint64_t hash = 0;
    for (long repeats = strtol(argv[2], NULL, 10); repeats > 0; repeats--) {
        sqlite3 *db;
        if (sqlite3_open(":memory:", &db) != SQLITE_OK ||
            sqlite3_exec(db, script, hash_row, &hash, NULL) != SQLITE_OK) {
            fprintf(stderr, "%s: %s\n", argv[1], sqlite3_errmsg(db));
            return 1;
        }
        sqlite3_close(db);
    }
    printf("%016" PRIx64 "\n", hash);
    return 0;
}
