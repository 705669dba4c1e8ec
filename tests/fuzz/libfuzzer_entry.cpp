#ifdef TIDEWATCH_FUZZER
#include "tests/fuzz/fuzzers.h"

extern "C" int LLVMFuzzerTestOneInput(const char* data, size_t size)
{
    tidewatch::fuzz::TIDEWATCH_FUZZER(QByteArray(data, qsizetype(size)));
    return 0;
}
#endif
