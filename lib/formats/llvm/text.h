/* text.h: LLVM's text format. */
#ifndef PH_FORMATS_LLVM_TEXT_H
#define PH_FORMATS_LLVM_TEXT_H

#include "formats/shared/reader.h"
#include "formats/shared/writer.h"

ph_status ph_read_text(ph_reader *reader, const void *data, size_t size);
ph_status ph_write_text(ph_writer *writer);

#endif
