/* extbinary.h: LLVM's extensible binary format. */
#ifndef PH_FORMATS_LLVM_EXTBINARY_H
#define PH_FORMATS_LLVM_EXTBINARY_H

#include "formats/shared/reader.h"
#include "formats/shared/writer.h"

ph_status ph_read_extbinary(ph_reader *reader, const void *data, size_t size);
ph_status ph_write_extbinary(ph_writer *writer);

#endif
