// What the crash handler cannot do in Rust.
#include "shim.h"

#include "llvm/Demangle/Demangle.h"
#include <csetjmp>
#include <unwind.h>

using namespace zirium;

extern "C" {

bool zirium_attempt(void **place, void (*work)(void *), void *data) {
  sigjmp_buf here;
  if (sigsetjmp(here, /*savemask=*/0))
    return false;
  *place = &here;
  work(data);
  return true;
}

void zirium_land(void *place) {
  siglongjmp(*static_cast<sigjmp_buf *>(place), 1);
}

void zirium_backtrace(ZiriumTrace *trace) {
  _Unwind_Backtrace(
      [](_Unwind_Context *frame, void *raw) {
        auto *trace = static_cast<ZiriumTrace *>(raw);
        int interrupted = 0;
        uintptr_t address = _Unwind_GetIPInfo(frame, &interrupted);
        if (trace->in_handler && !interrupted)
          return _URC_NO_REASON;
        trace->in_handler = false;
        // A return address may lie just past the end of its function.
        trace->frames[trace->count++] = {address - !interrupted,
                                         _Unwind_GetRegionStart(frame)};
        return trace->count < std::size(trace->frames) ? _URC_NO_REASON
                                                       : _URC_END_OF_STACK;
      },
      trace);
}

void zirium_demangle(MlirStringRef symbol, ZiriumByteSink name) {
  write(name, llvm::demangle(unwrap(symbol)));
}
}
