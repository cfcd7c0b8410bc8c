#include "formats/pprof/pprof_file.h"

#include <inttypes.h>

typedef struct ph_pprof_function {
    uint64_t id;
    int64_t start_line;
    uint32_t name;
} function;

typedef struct {
    uint64_t number;
    unsigned wire_type;
    uint64_t value; /* a number, or the size of the content */
    const uint8_t *content;
} field;

/* False if the field is cut short, which is a fault of the cursor, or is of no known wire type. */
static bool take_field(ph_cursor *in, field *out)
{
    uint64_t key = ph_get_varint(in);
    *out = (field){.number = key >> 3, .wire_type = key & 7};
    switch (out->wire_type) {
    case PROTOBUF_C_WIRE_TYPE_VARINT:
        out->value = ph_get_varint(in);
        return !in->fault;
    case PROTOBUF_C_WIRE_TYPE_LENGTH_PREFIXED:
        out->value = ph_get_varint(in);
        break;
    case PROTOBUF_C_WIRE_TYPE_64BIT:
        out->value = sizeof(uint64_t);
        break;
    case PROTOBUF_C_WIRE_TYPE_32BIT:
        out->value = sizeof(uint32_t);
        break;
    default:
        return false;
    }
    if (out->value > ph_cursor_left(in))
        in->fault = PH_CURSOR_TRUNCATED;
    if (in->fault)
        return false;
    out->content = in->at;
    in->at += out->value;
    return true;
}

static bool is_of_pprof(const field *f)
{
    enum { COMMENT = 13 }; /* a list of numbers, packed or not */
    bool has_content = f->number <= PH_PPROF_STRING || f->number == PH_PPROF_PERIOD_TYPE;
    if (f->wire_type == PROTOBUF_C_WIRE_TYPE_VARINT)
        return !has_content && f->number < PH_PPROF_FIELDS;
    return f->wire_type == PROTOBUF_C_WIRE_TYPE_LENGTH_PREFIXED && f->number &&
           (has_content || f->number == COMMENT);
}

/* A comment may hold any byte, so its bytes say nothing. No pprof file starts like one. */
static bool starts_as_text(const uint8_t *data, size_t size)
{
    enum { BYTES_TRIED = 64 };
    bool only_blanks = true;
    for (size_t i = 0; i < size && i < BYTES_TRIED; i++) {
        if (only_blanks && data[i] == '#')
            return true;
        bool is_blank = data[i] == ' ' || data[i] == '\n' || data[i] == '\r' || data[i] == '\t';
        if (data[i] < ' ' && !is_blank)
            return false;
        only_blanks &= is_blank;
    }
    return true;
}

/* The format has no magic number, and text can pass for fields: a newline opens a sample type. */
bool ph_is_pprof(const void *data, size_t size)
{
    enum { FIELDS_TRIED = 4 };
    ph_cursor in = ph_cursor_over(data, size);
    for (int i = 0; i < FIELDS_TRIED && ph_cursor_left(&in) && !in.fault; i++) {
        field f;
        take_field(&in, &f);
        if (!is_of_pprof(&f))
            return false;
    }
    return !starts_as_text(data, size);
}

bool ph_pprof_refuse(ph_pprof_file *file, ph_status status)
{
    file->status = status;
    file->reader->err->offset = (size_t)(file->place - file->data);
    file->reader->err->has_offset = true;
    return false;
}

bool ph_pprof_fail_memory(ph_pprof_file *file)
{
    file->reader->profile->arena.hit_limit |= file->tables.hit_limit || file->messages.hit_limit;
    return ph_pprof_fail(file, PH_ENOMEM, "out of memory");
}

static bool locate_fields(ph_pprof_file *file)
{
    for (ph_cursor in = ph_cursor_over(file->data, file->size); ph_cursor_left(&in);) {
        file->place = in.at;
        field f;
        if (!take_field(&in, &f) || (f.number < PH_PPROF_FIELDS && !is_of_pprof(&f)))
            return ph_pprof_fail(file, PH_EFORMAT, "the pprof data is %s",
                                 in.fault == PH_CURSOR_TRUNCATED ? "truncated" : "damaged");
        if (f.number >= PH_PPROF_FIELDS)
            continue;
        if (file->counts[f.number]++ == 0)
            file->spans[f.number].at = file->place;
        file->spans[f.number].end = in.at;
        if (f.number == PH_PPROF_PERIOD)
            file->period = f.value;
    }
    return true;
}

static bool next_field(ph_pprof_file *file, ph_cursor *span, unsigned number, field *out)
{
    while (file->status == PH_OK && span->at != span->end) {
        file->place = span->at;
        if (take_field(span, out) && out->number == number)
            return true;
    }
    return false;
}

/* protobuf-c fails in the same way for lack of memory as for a damaged message. */
static void *allocate_message(void *closure, size_t size)
{
    ph_pprof_file *file = closure;
    void *memory = ph_arena_alloc(&file->messages, size ? size : 1);
    if (!memory)
        ph_pprof_fail_memory(file);
    return memory;
}

static void leave_to_arena(void *file, void *memory)
{
    (void)file, (void)memory;
}

const void *ph_pprof_next(ph_pprof_file *file, ph_cursor *span, unsigned number)
{
    enum { KEPT_BYTES = 16 * 1024 };
    field f;
    if (!next_field(file, span, number, &f))
        return NULL;
    if (file->messages.bytes > KEPT_BYTES)
        ph_arena_clear(&file->messages);
    file->messages.limit = file->tables.limit - file->tables.bytes + 1;

    const ProtobufCFieldDescriptor *kind =
        protobuf_c_message_descriptor_get_field(&pprof__profile__descriptor, number);
    ProtobufCAllocator allocator = {allocate_message, leave_to_arena, file};
    const void *message =
        protobuf_c_message_unpack(kind->descriptor, &allocator, f.value, f.content);
    if (!message && file->status == PH_OK)
        (void)ph_pprof_fail(file, PH_EFORMAT, "a %s of the pprof data is damaged", kind->name);
    return file->status == PH_OK ? message : NULL;
}

ph_pprof_string *ph_pprof_string_at(ph_pprof_file *file, uint64_t index)
{
    if (index < file->counts[PH_PPROF_STRING])
        return &file->strings[index];
    (void)ph_pprof_fail(file, PH_EFORMAT,
                        "the pprof data is truncated or damaged: string %" PRIu64
                        " is outside its table of %zu",
                        index, file->counts[PH_PPROF_STRING]);
    return NULL;
}

/* Functions and locations both start with their id. */
static int compare_ids(const void *a, const void *b, void *unused)
{
    (void)unused;
    return ph_compare(*(const uint64_t *)a, *(const uint64_t *)b);
}

static uint64_t id_at(const void *table, size_t item_size, size_t position)
{
    return *(const uint64_t *)((const char *)table + position * item_size);
}

static bool sort_by_id(ph_pprof_file *file, unsigned number, void *table, size_t item_size,
                       const char *what)
{
    size_t count = file->counts[number];
    size_t ordered = 1;
    while (ordered < count &&
           id_at(table, item_size, ordered - 1) < id_at(table, item_size, ordered))
        ordered++;
    if (ordered >= count)
        return true;
    ph_sort(table, count, item_size, compare_ids, NULL);
    file->place = file->spans[number].at;
    for (size_t i = 1; i < count; i++) {
        if (id_at(table, item_size, i - 1) == id_at(table, item_size, i))
            return ph_pprof_fail(file, PH_EFORMAT,
                                 "two %ss of the pprof data have the id %" PRIu64 PH_IF_JOINED,
                                 what, id_at(table, item_size, i));
    }
    return true;
}

PH_INLINE const void *find_by_id(ph_pprof_file *file, size_t count, const void *table,
                                 size_t item_size, const char *what, uint64_t id)
{
    /* Most writers count from 1. */
    size_t guess = id - 1 < count ? id - 1 : count / 2;
    for (size_t low = 0, high = count; low < high; guess = low + (high - low) / 2) {
        uint64_t found = id_at(table, item_size, guess);
        if (found == id)
            return (const char *)table + guess * item_size;
        if (found < id)
            low = guess + 1;
        else
            high = guess;
    }
    (void)ph_pprof_fail(file, PH_EFORMAT,
                        "the pprof data is truncated or damaged: it has no %s %" PRIu64, what, id);
    return NULL;
}

const ph_pprof_location *ph_pprof_location_of(ph_pprof_file *file, uint64_t id)
{
    return find_by_id(file, file->counts[PH_PPROF_LOCATION], file->locations,
                      sizeof *file->locations, "location", id);
}

static void *new_table(ph_pprof_file *file, size_t count, size_t item_size)
{
    void *table = ph_arena_alloc(&file->tables, count ? count * item_size : 1);
    if (!table)
        ph_pprof_fail_memory(file);
    return table;
}

static bool read_strings(ph_pprof_file *file)
{
    file->strings = new_table(file, file->counts[PH_PPROF_STRING], sizeof *file->strings);
    ph_cursor span = file->spans[PH_PPROF_STRING];
    field f;
    for (size_t i = 0; file->strings && next_field(file, &span, PH_PPROF_STRING, &f); i++)
        file->strings[i] = (ph_pprof_string){(const char *)f.content, f.value, PH_NONE};
    return file->status == PH_OK;
}

/* Profilers pass on whatever their symbolizers give: a kernel module's frame is "name\t[module]".
 * One such name must not cost the whole file. */
static ph_status intern_name(ph_reader *reader, ph_pprof_string *string)
{
    ph_names *names = &reader->profile->names;
    if (string->length > reader->limits.max_name ||
        ph_text_is_printable(string->text, string->length))
        return ph_reader_intern(reader, names, string->text, string->length, &string->name);
    ph_buffer name = {0};
    for (size_t at = 0; at < string->length;) {
        const char *rest = string->text + at;
        size_t size = ph_printable_prefix(rest, string->length - at);
        if (size)
            ph_put_bytes(&name, rest, size);
        else
            ph_put_string(&name, *rest == '\t' ? " " : ph_excerpt_of(rest, 1).text);
        at += size ? size : 1;
    }
    ph_status status = PH_ENOMEM;
    if (name.failed)
        ph_error_set(reader->err, "out of memory");
    else
        status = ph_reader_intern(reader, names, (const char *)name.data, name.size, &string->name);
    ph_buffer_clear(&name);
    return status;
}

static bool read_function(ph_pprof_file *file, const Pprof__Function *message, function *out)
{
    ph_pprof_string *shown = ph_pprof_string_at(file, message->name);
    ph_pprof_string *linked = ph_pprof_string_at(file, message->system_name);
    if (!shown || !linked || !ph_pprof_string_at(file, message->filename))
        return false;
    /* Compilers look a function up as the linker spells it. */
    ph_pprof_string *chosen = linked->length ? linked : shown;
    if (chosen->length && chosen->name == PH_NONE) {
        ph_status status = intern_name(file->reader, chosen);
        if (status != PH_OK)
            return ph_pprof_refuse(file, status);
    }
    *out = (function){message->id, message->start_line, chosen->name};
    return true;
}

static bool read_functions(ph_pprof_file *file)
{
    size_t count = file->counts[PH_PPROF_FUNCTION];
    ph_reader_expect_names(file->reader, count);
    file->functions = new_table(file, count, sizeof *file->functions);
    ph_cursor span = file->spans[PH_PPROF_FUNCTION];
    for (size_t i = 0; file->functions && i < count; i++) {
        const Pprof__Function *message = ph_pprof_next(file, &span, PH_PPROF_FUNCTION);
        if (!message || !read_function(file, message, &file->functions[i]))
            return false;
    }
    return file->functions && sort_by_id(file, PH_PPROF_FUNCTION, file->functions,
                                         sizeof *file->functions, "function");
}

static bool read_location(ph_pprof_file *file, const Pprof__Location *message,
                          ph_pprof_location *out)
{
    size_t count = message->n_line ? message->n_line : 1;
    ph_pprof_frame *frames = new_table(file, count, sizeof *frames);
    if (!frames)
        return false;
    *out = (ph_pprof_location){message->id, frames, count};
    for (size_t i = 0; i < count; i++) {
        frames[i] = (ph_pprof_frame){.name = PH_NONE};
        if (!message->n_line || !message->line[i]->function_id)
            continue;
        const Pprof__Line *line = message->line[i];
        const function *in = find_by_id(file, file->counts[PH_PPROF_FUNCTION], file->functions,
                                        sizeof *file->functions, "function", line->function_id);
        if (!in)
            return false;
        frames[i].name = in->name;
        frames[i].has_start_line = in->name != PH_NONE && in->start_line > 0;
        /* As in LLVM, a line above the function's first wraps at 2^16. */
        if (frames[i].has_start_line && line->line)
            frames[i].offset = (uint16_t)((uint64_t)line->line - (uint64_t)in->start_line);
    }
    return true;
}

static bool read_locations(ph_pprof_file *file)
{
    size_t count = file->counts[PH_PPROF_LOCATION];
    file->locations = new_table(file, count, sizeof *file->locations);
    ph_cursor span = file->spans[PH_PPROF_LOCATION];
    for (size_t i = 0; file->locations && i < count; i++) {
        const Pprof__Location *message = ph_pprof_next(file, &span, PH_PPROF_LOCATION);
        if (!message || !read_location(file, message, &file->locations[i]))
            return false;
    }
    return file->locations && sort_by_id(file, PH_PPROF_LOCATION, file->locations,
                                         sizeof *file->locations, "location");
}

bool ph_pprof_open(ph_pprof_file *file)
{
    file->place = file->data;
    file->tables.limit = file->reader->profile->arena.limit;
    return locate_fields(file) && read_strings(file) && read_functions(file) &&
           read_locations(file);
}

void ph_pprof_close(ph_pprof_file *file)
{
    ph_arena_clear(&file->tables);
    ph_arena_clear(&file->messages);
}
