#include "tests/sandbox/real/loopback_client.h"

#include "tests/sandbox/real/isolation.h"

#include <QtEndian>

#include <memory>

#include <curl/curl.h>

namespace tidewatch::sandbox {
namespace {

constexpr long transferSeconds = 15;
// Before each gRPC message: a byte that says whether it is compressed, and four for its length.
constexpr int grpcPrefixSize = 5;

size_t keepBytes(char* bytes, size_t /*one*/, size_t count, void* body)
{
    static_cast<QByteArray*>(body)->append(bytes, qsizetype(count));
    return count;
}

HttpAnswer transfer(const QString& url, const std::function<void(CURL*)>& prepare)
{
    if (!isIsolated())
        throw Failure("Only a private network has a server at " + url);
    const std::unique_ptr<CURL, decltype(&curl_easy_cleanup)> handle(curl_easy_init(), curl_easy_cleanup);
    HttpAnswer answer{0, {}};
    curl_easy_setopt(handle.get(), CURLOPT_URL, url.toUtf8().constData());
    curl_easy_setopt(handle.get(), CURLOPT_PROXY, "");
    curl_easy_setopt(handle.get(), CURLOPT_NOSIGNAL, 1L);
    curl_easy_setopt(handle.get(), CURLOPT_TIMEOUT, transferSeconds);
    curl_easy_setopt(handle.get(), CURLOPT_WRITEFUNCTION, keepBytes);
    curl_easy_setopt(handle.get(), CURLOPT_WRITEDATA, &answer.body);
    prepare(handle.get());
    if (const CURLcode result = curl_easy_perform(handle.get()); result != CURLE_OK)
        throw Failure(url + ": " + curl_easy_strerror(result));
    long code = 0;
    curl_easy_getinfo(handle.get(), CURLINFO_RESPONSE_CODE, &code);
    answer.code = int(code);
    return answer;
}

} // namespace

HttpAnswer sendToLoopback(const QByteArray& verb, const QString& url, const QByteArray& body)
{
    return transfer(url, [&](CURL* handle) {
        curl_easy_setopt(handle, CURLOPT_CUSTOMREQUEST, verb.constData());
        if (!body.isEmpty())
            curl_easy_setopt(handle, CURLOPT_POSTFIELDS, body.constData());
    });
}

QByteArray callGrpc(const QString& url, const QList<QByteArray>& messages)
{
    QByteArray body;
    for (const QByteArray& message : messages) {
        QByteArray prefix(grpcPrefixSize, '\0');
        qToBigEndian(quint32(message.size()), prefix.data() + 1);
        body += prefix + message;
    }
    const std::unique_ptr<curl_slist, decltype(&curl_slist_free_all)> headers(
        curl_slist_append(curl_slist_append(nullptr, "content-type: application/grpc"), "te: trailers"),
        curl_slist_free_all);
    const auto asGrpc = [&](CURL* handle) {
        curl_easy_setopt(handle, CURLOPT_HTTP_VERSION, long(CURL_HTTP_VERSION_2_PRIOR_KNOWLEDGE));
        curl_easy_setopt(handle, CURLOPT_HTTPHEADER, headers.get());
        curl_easy_setopt(handle, CURLOPT_POSTFIELDSIZE, long(body.size()));
        curl_easy_setopt(handle, CURLOPT_POSTFIELDS, body.constData());
    };
    const QByteArray answer = transfer(url, asGrpc).body;
    if (answer.size() < grpcPrefixSize)
        return {};
    return answer.mid(grpcPrefixSize, qFromBigEndian<quint32>(answer.constData() + 1));
}

} // namespace tidewatch::sandbox
