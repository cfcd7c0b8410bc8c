/* order.c: ordering files for lld. */
#include "daemon/api/build_file.h"
#include "predict/link_order.h"

static void answer(query *q)
{
    static const char *const formats[] = {
        [PH_ORDER_SYMBOLS] = "symbols", [PH_ORDER_CALL_GRAPH] = "call-graph", NULL};
    size_t format = PH_ORDER_SYMBOLS;
    if (!parameter_choice(q->parameters, "format", formats, &format, q->why))
        return;
    put_text(q->reply, "format", formats[format]);
    build_file_sender sender;
    build_file_sender_init(&sender, q);
    query_check(
        q, ph_link_order_write(q->profile, (ph_order_format)format, &sender.file, query_error(q)));
}

const endpoint order_endpoint = {LANE_EXPORT, .answer = answer, .needs = WITH_ALL_CONVERSIONS};
