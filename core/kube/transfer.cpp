#include "core/kube/transfer.h"

#include "core/base/platform.h"
#include "core/kube/failures.h"
#include "core/kube/host_name.h"

#include <QFile>

namespace tidewatch::kube {

bool offersHttp2()
{
    // When one stream's buffer fills, libcurl 7.88 pauses the whole connection, keeps the rest of what it has read and
    // sets no timer. A loop that waits on sockets then never wakes, which looks like a quiet cluster. Four streams are
    // enough. The pausing went in 8.1.0.
    return curl_version_info(CURLVERSION_NOW)->version_num >= CURL_VERSION_BITS(8, 1, 0)
        && qEnvironmentVariableIsEmpty("DISABLE_HTTP2");
}

QByteArray Answer::header(QByteArrayView name) const
{
    for (const auto& [key, value] : headers) {
        if (key == name)
            return value;
    }
    return {};
}

template <typename Value>
void Transfer::set(CURLoption option, Value value)
{
    if (const CURLcode code = curl_easy_setopt(m_easy, option, value); code != CURLE_OK) {
        m_answer.broke = Answer::Break::Connection;
        m_answer.failure = unsuitableLibcurl(
            u"refused option %1: %2"_s.arg(int(option)).arg(QString::fromUtf8(curl_easy_strerror(code))));
    }
}

Transfer::Transfer(const Access& access, Outgoing outgoing, PeerCertificate& peer)
    : m_access(access)
    , m_outgoing(std::move(outgoing))
    , m_peer(peer)
    , m_easy(curl_easy_init())
{
    setRoute();
    if (m_access.proxy.scheme() == u"https")
        setProxyTls();
    setTls();
    setMessage();
    setCallbacks();
}

Transfer::~Transfer()
{
    curl_easy_cleanup(m_easy);
    curl_slist_free_all(m_headers);
    curl_slist_free_all(m_connectTo);
}

void Transfer::conclude(CURLcode code)
{
    if (code == CURLE_OK || m_answer.broke != Answer::Break::None)
        return;
    CurlFailure failure{.code = code, .text = QString::fromUtf8(m_errorText.data()), .sent = m_answer.sent};
    curl_easy_getinfo(m_easy, CURLINFO_HTTP_CONNECTCODE, &failure.proxyStatus);
    curl_easy_getinfo(m_easy, CURLINFO_OS_ERRNO, &failure.systemError);
    m_answer.broke = code == CURLE_OPERATION_TIMEDOUT ? Answer::Break::Timeout : Answer::Break::Connection;
    m_answer.failure = explainConnection(failure, m_access, m_peer);
}

void Transfer::setBlob(CURLoption option, const QByteArray& bytes)
{
    curl_blob blob{const_cast<char*>(bytes.constData()), size_t(bytes.size()), CURL_BLOB_COPY};
    set(option, &blob);
}

void Transfer::setRoute()
{
    QUrl real = m_access.server.adjusted(QUrl::RemovePath);
    QByteArray origin = real.toEncoded();
    if (m_access.usesTls() && !m_access.tlsServerName.isEmpty()) {
        // libcurl checks the name in the URL, so that name goes there and the connection is steered.
        m_headers = curl_slist_append(m_headers, ("Host: " + real.authority(QUrl::FullyEncoded).toUtf8()).constData());
        real.setPort(m_access.port());
        m_connectTo = curl_slist_append(nullptr, ("::" + real.authority(QUrl::FullyEncoded).toUtf8()).constData());
        set(CURLOPT_CONNECT_TO, m_connectTo);
        origin = "https://" + hostInUrl(m_access.tlsServerName) + ':' + QByteArray::number(m_access.port());
    }
    set(CURLOPT_URL, (origin + m_outgoing.target.toUtf8()).constData());
    set(CURLOPT_PATH_AS_IS, 1L);
    set(CURLOPT_PROTOCOLS_STR, "http,https");
    set(CURLOPT_PROXY, m_access.proxy.toEncoded().constData());
    set(CURLOPT_NOPROXY, "");
    set(CURLOPT_SUPPRESS_CONNECT_HEADERS, 1L);
    set(CURLOPT_NOSIGNAL, 1L);
#if CURL_AT_LEAST_VERSION(7, 87, 0)
    set(CURLOPT_QUICK_EXIT, 1L); // or cancelling would wait for a name lookup that hangs
#endif
    set(CURLOPT_CONNECTTIMEOUT_MS, long(m_outgoing.connectLimit.count()));
    set(CURLOPT_TIMEOUT_MS, long(m_outgoing.limit.count()));
    // With Linux's nine probes, a peer that has vanished is noticed in 42 s.
    set(CURLOPT_TCP_KEEPALIVE, 1L);
    set(CURLOPT_TCP_KEEPIDLE, 15L);
    set(CURLOPT_TCP_KEEPINTVL, 3L);

    const bool http2 = m_access.usesTls() && offersHttp2();
    set(CURLOPT_HTTP_VERSION, long(http2 ? CURL_HTTP_VERSION_2TLS : CURL_HTTP_VERSION_1_1));
    set(CURLOPT_PIPEWAIT, long(http2 && !m_outgoing.atMostOnce));
    // libcurl sends a request again by itself when a connection that it reused dies.
    set(CURLOPT_FRESH_CONNECT, long(m_outgoing.atMostOnce));
    set(CURLOPT_FORBID_REUSE, long(m_outgoing.atMostOnce));
}

// kubectl treats the proxy like the server. The system's authorities count too: they vouch for the tunnel alone, inside
// which the server is checked by itself.
void Transfer::setProxyTls()
{
    const Credential& credential = m_outgoing.credential;
    set(CURLOPT_PROXY_SSLVERSION, long(CURL_SSLVERSION_TLSv1_2));
    set(CURLOPT_PROXY_SSL_VERIFYPEER, m_access.insecure ? 0L : 1L);
    set(CURLOPT_PROXY_SSL_VERIFYHOST, m_access.insecure ? 0L : 2L);
    QFile system(systemAuthorities());
    const QByteArray roots = system.exists() && system.open(QIODevice::ReadOnly) ? system.readAll() : QByteArray();
    if (!credential.authority.isEmpty() || !roots.isEmpty())
        setBlob(CURLOPT_PROXY_CAINFO_BLOB, credential.authority + '\n' + roots);
    if (const QByteArray folder = qgetenv("SSL_CERT_DIR"); !folder.isEmpty())
        set(CURLOPT_PROXY_CAPATH, folder.constData());
    if (!credential.certificate.isEmpty()) {
        setBlob(CURLOPT_PROXY_SSLCERT_BLOB, credential.certificate);
        setBlob(CURLOPT_PROXY_SSLKEY_BLOB, credential.key);
    }
}

void Transfer::setTls()
{
    const Credential& credential = m_outgoing.credential;
    set(CURLOPT_SSLVERSION, long(CURL_SSLVERSION_TLSv1_2));
    set(CURLOPT_SSL_VERIFYPEER, m_access.insecure ? 0L : 1L);
    set(CURLOPT_SSL_VERIFYHOST, m_access.insecure ? 0L : 2L);
    if (m_access.authority) {
        // The system's authorities would otherwise stay trusted beside the cluster's.
        setBlob(CURLOPT_CAINFO_BLOB, credential.authority);
        set(CURLOPT_CAINFO, static_cast<const char*>(nullptr));
        // Not null, which from libcurl 8.21 means the built-in folder. Nothing can ever be found under this path.
        set(CURLOPT_CAPATH, "/dev/null");
    } else {
        if (const QByteArray file = QFile::encodeName(systemAuthorities()); !file.isEmpty())
            set(CURLOPT_CAINFO, file.constData());
        if (const QByteArray folder = qgetenv("SSL_CERT_DIR"); !folder.isEmpty())
            set(CURLOPT_CAPATH, folder.constData());
    }
    if (!credential.certificate.isEmpty()) {
        setBlob(CURLOPT_SSLCERT_BLOB, credential.certificate);
        setBlob(CURLOPT_SSLKEY_BLOB, credential.key);
    }
    // Builds of libcurl on GnuTLS or NSS refuse this option, and would silently not send a client certificate.
    set(CURLOPT_SSL_CTX_DATA, &m_peer);
    set(
        CURLOPT_SSL_CTX_FUNCTION, +[](CURL*, void* context, void* peer) {
            observeHandshakes(context, static_cast<PeerCertificate*>(peer));
            return CURLE_OK;
        });
}

void Transfer::setMessage()
{
    const Request& request = m_outgoing.request;
    const char* accept = request.metadataOnly
        ? "Accept: application/json;as=PartialObjectMetadataList;g=meta.k8s.io;v=v1,application/json"
        : "Accept: application/json";
    QByteArrayList headers = m_access.impersonation + QByteArrayList{accept, "Expect:"};
    if (!m_outgoing.credential.authorization.isEmpty())
        headers.append("Authorization: " + m_outgoing.credential.authorization);
    if (m_outgoing.plain)
        headers.append("Accept-Encoding: identity");
    if (request.method != Method::Get) {
        headers.append("Content-Type: "
                       + (request.contentType.isEmpty() ? "application/json"_ba : request.contentType));
        set(CURLOPT_CUSTOMREQUEST, methodName(request.method));
        set(CURLOPT_POSTFIELDSIZE_LARGE, curl_off_t(request.body.size()));
        set(CURLOPT_POSTFIELDS, request.body.constData());
    }
    for (const QByteArray& header : std::as_const(headers))
        m_headers = curl_slist_append(m_headers, header.constData());
    set(CURLOPT_HTTPHEADER, m_headers);
    set(CURLOPT_USERAGENT, "tidewatch/" TIDEWATCH_VERSION);
    if (m_access.compress)
        set(CURLOPT_ACCEPT_ENCODING, "gzip");
}

void Transfer::setCallbacks()
{
    set(CURLOPT_ERRORBUFFER, m_errorText.data());
    set(CURLOPT_PREREQDATA, this);
    set(
        CURLOPT_PREREQFUNCTION, +[](void* self, char*, char*, int, int) {
            return static_cast<Transfer*>(self)->aboutToSend() ? CURL_PREREQFUNC_OK : CURL_PREREQFUNC_ABORT;
        });
    set(CURLOPT_HEADERDATA, this);
    set(
        CURLOPT_HEADERFUNCTION, +[](char* bytes, size_t, size_t size, void* self) {
            static_cast<Transfer*>(self)->addHeader(QByteArray(bytes, qsizetype(size)).trimmed());
            return size;
        });
    set(CURLOPT_WRITEDATA, this);
    set(
        CURLOPT_WRITEFUNCTION, +[](char* bytes, size_t, size_t size, void* self) {
            return static_cast<Transfer*>(self)->addBody({bytes, qsizetype(size)}) ? size : size_t(0);
        });
}

bool Transfer::aboutToSend()
{
    const bool again = std::exchange(m_answer.sent, true);
    return !(again && m_outgoing.atMostOnce);
}

void Transfer::addHeader(const QByteArray& line)
{
    constexpr qsizetype mostHeaders = 1000;
    m_progressed = true;
    if (line.startsWith("HTTP/")) {
        m_answer.headers.clear();
        m_answer.http2 = line.startsWith("HTTP/2");
    } else if (const qsizetype colon = line.indexOf(':'); colon > 0 && m_answer.headers.size() < mostHeaders) {
        m_answer.headers.append({line.first(colon).toLower(), line.sliced(colon + 1).trimmed()});
    } else if (line.isEmpty()) {
        long code = 0;
        curl_easy_getinfo(m_easy, CURLINFO_RESPONSE_CODE, &code);
        m_answer.code = code >= 200 ? int(code) : 0;
        curl_off_t left = 0;
        curl_off_t answered = 0;
        curl_easy_getinfo(m_easy, CURLINFO_PRETRANSFER_TIME_T, &left);
        curl_easy_getinfo(m_easy, CURLINFO_STARTTRANSFER_TIME_T, &answered);
        m_answer.roundTrip = std::chrono::microseconds(answered - left);
        // The date is cut to the second, so on average it is half a second behind.
        if (const time_t date = curl_getdate(m_answer.header("date").constData(), nullptr);
            date > 0 && !m_outgoing.request.relayed)
            m_answer.clockOffset = Time(std::chrono::seconds(date)) + 500ms - localNow();
    }
}

bool Transfer::addBody(QByteArrayView bytes)
{
    // After decompression. A list page is by far the largest answer.
    constexpr qsizetype largestAnswer = qsizetype(256) << 20;
    const qsizetype largest = m_outgoing.request.largest > 0 ? m_outgoing.request.largest : largestAnswer;
    m_progressed = true;
    if (m_answer.body.size() + bytes.size() <= largest) {
        // A list page would otherwise be moved a dozen times as it grows. Memory that stays untouched costs nothing.
        constexpr qsizetype small = 64 << 10;
        constexpr qsizetype usualPage = 4 << 20;
        if (m_answer.body.size() > small && m_answer.body.capacity() < usualPage)
            m_answer.body.reserve(usualPage);
        m_answer.body.append(bytes);
        return true;
    }
    m_answer.body.append(bytes.first(largest - m_answer.body.size()));
    m_answer.broke = Answer::Break::TooLarge;
    m_answer.failure = {Error::Kind::Server,
                        {},
                        u"the answer is larger than the limit of %1 MiB"_s.arg(largest >> 20),
                        u"Choose fewer namespaces."_s};
    return false;
}

} // namespace tidewatch::kube
