// MPI-IO. A write counts what it was given, and a read what it got, which is less at a file's end.
// The forms with _at have an offset as their second argument: here, as `Place`.

#include "collectors/mpi/backend/completion.h"

namespace weft::mpi {
namespace {

template <typename... Place>
struct Access {
  static Payload write(MPI_File, Place..., Buffer, Count count, Type type) {
    return payload(count, type);
  }

  /// Libraries may leave the status as it was if there is nothing to read.
  static Payload read(MPI_Status* status, MPI_File, Place..., Buffer, Count count, Type type) {
    return std::min(transferred(*status), payload(count, type));
  }

  template <Function kFunction>
  static Payload post_read(MPI_File, Place..., Buffer, Count count, Type type,
                           MPI_Request* request) {
    const Bytes wanted = payload(count, type);
    return wanted == 0 ? kNoPayload : await(*request, {kFunction, wanted});
  }

  template <Function kFunction>
  static Payload begin_read(MPI_File file, Place..., Buffer, Count count, Type type) {
    const Bytes wanted = payload(count, type);
    return wanted == 0 ? kNoPayload : await(file, {kFunction, wanted});
  }
};

using Here = Access<>;
using At = Access<MPI_Offset>;

Payload end_read(MPI_Status* status, MPI_File file) {
  const Exclusive lock;
  if (Receive read{}; receives.take(key_of(file), read)) read.credit(lock, *status);
  return kNoPayload;
}

}  // namespace

void install_files(Functions& wrappers) {
// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are names.
#define WEFT_BLOCKING(form, Where)                         \
  WEFT_WRAP_BOTH(counted, File_write##form, Where::write); \
  WEFT_WRAP_BOTH(counted_by_status, File_read##form, Where::read)
#define WEFT_IMMEDIATE(form, Where)                         \
  WEFT_WRAP_BOTH(counted, File_iwrite##form, Where::write); \
  WEFT_WRAP_BOTH(counted, File_iread##form, Where::post_read<Function::File_iread##form>)
#define WEFT_SPLIT(form, Where)                                         \
  WEFT_WRAP_BOTH(counted, File_write##form##_begin, Where::write);      \
  WEFT_WRAP_BOTH(counted, File_read##form##_begin,                      \
                 Where::begin_read<Function::File_read##form##_begin>); \
  WEFT_WRAP(counted_by_status, File_read##form##_end, end_read)
  // NOLINTEND(bugprone-macro-parentheses)
  WEFT_BLOCKING(, Here);
  WEFT_BLOCKING(_all, Here);
  WEFT_BLOCKING(_shared, Here);
  WEFT_BLOCKING(_ordered, Here);
  WEFT_BLOCKING(_at, At);
  WEFT_BLOCKING(_at_all, At);
  WEFT_IMMEDIATE(, Here);
  WEFT_IMMEDIATE(_all, Here);
  WEFT_IMMEDIATE(_shared, Here);
  WEFT_IMMEDIATE(_at, At);
  WEFT_IMMEDIATE(_at_all, At);
  WEFT_SPLIT(_all, Here);
  WEFT_SPLIT(_ordered, Here);
  WEFT_SPLIT(_at_all, At);
}

}  // namespace weft::mpi
