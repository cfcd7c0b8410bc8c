#include "daemon/api/rows.h"

#include "daemon/runtime/meter.h"

#include <assert.h>
#include <stdlib.h>

enum { SENT_WHOLE = 1 << 20, PIECE = 64 << 10 };

static bool is_wanted(row_writer *self)
{
    if (self->lacks_memory && !self->req->why.code)
        fail(&self->req->why, FAIL_BUSY, "out of memory");
    return !self->req->why.code && !self->is_abandoned;
}

static void put(row_writer *self, const char *text, size_t size)
{
    ph_put_bytes(&self->unsent, text, size);
    json_allocated(!self->unsent.failed);
}

/* NULL if the reply is no longer wanted. */
static const char *encode(row_writer *self, json_object *value)
{
    if (is_wanted(self) && request_switch(self->req, "demangle"))
        glossary_add_names(&self->demangled, value);
    const char *text = is_wanted(self) ? json_text(value) : NULL;
    return is_wanted(self) ? text : NULL;
}

static void end_row(row_writer *self)
{
    const char *text = self->row ? encode(self, self->row) : NULL;
    if (text)
        put(self, text, strlen(text));
    json_object_put(self->row);
    self->row = NULL;
}

/* Takes the text of the members that follow the last array of rows, and drops its last bytes. */
static void put_members(row_writer *self, const char *object, size_t dropped)
{
    if (self->array) {
        put(self, "],", strcmp(object, "{}") == 0 ? 1 : 2);
        object++;
    }
    put(self, object, strlen(object) - dropped);
}

static void open_array(row_writer *self, json_object *reply, json_object *array)
{
    const char *text = encode(self, reply);
    if (text)
        put_members(self, text, strlen("]}"));
    json_object_put(self->array);
    self->array = json_object_get(array);
    while (json_object_object_length(reply)) {
        struct json_object_iterator first = json_object_iter_begin(reply);
        assert((json_object_iter_peek_value(&first) == array) ==
               (json_object_object_length(reply) == 1));
        json_object_object_del(reply, json_object_iter_peek_name(&first));
    }
}

static void send_text(row_writer *self)
{
    self->is_sending = true;
    if (!self->req->reply_type)
        self->req->reply_type = "application/json";
    meter_settle();
    self->is_abandoned = !request_write(self->req, self->unsent.data, self->unsent.size);
    self->unsent.size = 0;
}

json_object *rows_append(row_writer *self, json_object *reply, json_object *array)
{
    json_note_failures_in(&self->lacks_memory);
    end_row(self);
    if (!is_wanted(self))
        return NULL;
    if (array == self->array)
        put(self, ",", 1);
    else
        open_array(self, reply, array);
    if (self->unsent.size >= (self->is_sending ? PIECE : SENT_WHOLE) && !self->holds_back &&
        is_wanted(self))
        send_text(self);
    self->row = new_object();
    return self->row;
}

static void put_end(row_writer *self, json_object *reply)
{
    if (request_switch(self->req, "demangle"))
        put_glossary(reply, &self->demangled);
    const char *text = json_text(reply);
    if (!is_wanted(self))
        return;
    put_members(self, text, 0);
    put(self, "\n", 1);
    if (!self->is_sending) {
        self->req->reply = ph_buffer_take_string(&self->unsent);
        json_allocated(self->req->reply);
    }
    if (is_wanted(self) && self->is_sending)
        send_text(self);
}

void rows_finish(row_writer *self, json_object *reply)
{
    json_note_failures_in(&self->lacks_memory);
    end_row(self);
    if (is_wanted(self) && !self->req->reply)
        put_end(self, reply);
    json_note_failures_in(NULL);
    json_object_put(self->array);
    json_object_put(self->demangled.names);
    ph_buffer_clear(&self->unsent);
}
