#include "cli/client/response.h"

#include "common/memory.h"

/* What a callback returns. */
enum { GO_ON = 0, HAS_NO_BODY = 1, STOP = -1 };

static void end_header(ph_response *self)
{
    if (self->has_value)
        ph_transfer_take_header(self->transfer, ph_buffer_text(&self->name),
                                ph_buffer_text(&self->value));
    self->name.size = self->value.size = 0;
    self->has_value = false;
}

/* A name or a value may come in several parts. */
static int on_name(http_parser *parser, const char *data, size_t size)
{
    ph_response *self = parser->data;
    if (self->has_value)
        end_header(self);
    ph_put_bytes(&self->name, data, size);
    return GO_ON;
}

static int on_value(http_parser *parser, const char *data, size_t size)
{
    ph_response *self = parser->data;
    self->has_value = true;
    ph_put_bytes(&self->value, data, size);
    return GO_ON;
}

static int on_head(http_parser *parser)
{
    ph_response *self = parser->data;
    end_header(self);
    if (parser->status_code < PH_HTTP_OK)
        return HAS_NO_BODY;
    self->transfer->status = parser->status_code;
    /* That status may come with the length of the body that it does not have. */
    return parser->status_code == PH_HTTP_NOT_MODIFIED ? HAS_NO_BODY : GO_ON;
}

static int on_body(http_parser *parser, const char *data, size_t size)
{
    ph_response *self = parser->data;
    return ph_transfer_take_body(self->transfer, data, size) ? GO_ON : STOP;
}

static int on_end(http_parser *parser)
{
    ph_response *self = parser->data;
    self->may_continue |= parser->status_code == HTTP_STATUS_CONTINUE;
    self->is_complete = self->transfer->status;
    self->keeps_connection = http_should_keep_alive(parser);
    return self->is_complete ? STOP : GO_ON;
}

static const http_parser_settings callbacks = {.on_header_field = on_name,
                                               .on_header_value = on_value,
                                               .on_headers_complete = on_head,
                                               .on_body = on_body,
                                               .on_message_complete = on_end};

void ph_response_start(ph_response *response, ph_transfer *transfer)
{
    *response =
        (ph_response){.transfer = transfer, .name = response->name, .value = response->value};
    response->name.size = response->value.size = 0;
    http_parser_init(&response->parser, HTTP_RESPONSE);
    response->parser.data = response;
}

void ph_response_clear(ph_response *response)
{
    ph_buffer_clear(&response->name);
    ph_buffer_clear(&response->value);
}

bool ph_response_read(ph_response *response, const char *data, size_t size)
{
    ph_transfer *transfer = response->transfer;
    size_t used = http_parser_execute(&response->parser, &callbacks, data, size);
    enum http_errno error = HTTP_PARSER_ERRNO(&response->parser);
    if (response->is_complete) {
        response->keeps_connection &= size && used == size;
        transfer->result = PH_TRANSFER_COMPLETE;
    } else if (error == HPE_CB_body) {
        transfer->result = PH_TRANSFER_RECEIVER_FAILED;
    } else if (!size) {
        transfer->result = PH_TRANSFER_CONNECTION_LOST;
    } else if (error != HPE_OK || used != size) {
        transfer->result = PH_TRANSFER_FAILED;
        transfer->cause = "the reply is not valid HTTP";
    } else {
        return false;
    }
    return true;
}
