#include "core/base/platform.h"

#include <QFile>

#ifdef __GLIBC__
#include <malloc.h>
#endif

namespace tidewatch {

// The place that is built into libcurl is that of the distribution that built it, and an archive runs on any.
QString systemAuthorities()
{
    if (!qEnvironmentVariableIsEmpty("SSL_CERT_FILE"))
        return qEnvironmentVariable("SSL_CERT_FILE");
    for (const char* path :
         {"/etc/ssl/certs/ca-certificates.crt", "/etc/pki/tls/certs/ca-bundle.crt", "/etc/ssl/ca-bundle.pem",
          "/etc/pki/ca-trust/extracted/pem/tls-ca-bundle.pem", "/etc/ssl/cert.pem"}) {
        if (QFile::exists(path))
            return path;
    }
    return {};
}

void keepLargeBuffersApart()
{
#ifdef __GLIBC__
    mallopt(M_MMAP_THRESHOLD, 1 << 20);
#endif
}

void returnFreedMemory()
{
#ifdef __GLIBC__
    malloc_trim(0);
#endif
}

} // namespace tidewatch
