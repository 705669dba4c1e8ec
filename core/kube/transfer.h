#pragma once

#include "core/base/time.h"
#include "core/kube/access.h"
#include "core/kube/certificates.h"
#include "core/kube/request.h"

#include <curl/curl.h>

#include <array>

namespace tidewatch::kube {

/// Otherwise each request under way has an HTTP/1.1 connection of its own.
bool offersHttp2();

struct Outgoing {
    Request request;
    QString target; ///< the encoded path, with the server's prefix, and the query; a redirect changes it
    Credential credential;
    Duration connectLimit{};
    Duration limit{};
    bool atMostOnce = false;
    bool plain = false; ///< asks the server not to compress
};

struct Answer {
    enum class Break { None, Connection, Timeout, TooLarge };

    bool sent = false; ///< some of the request may have reached the server
    int code = 0;      ///< zero until all headers are in
    bool http2 = false;
    QList<std::pair<QByteArray, QByteArray>> headers; ///< names in lower case
    QByteArray body;
    Break broke = Break::None;
    Error failure{Error::Kind::Network}; ///< says more, if it broke

    QByteArray header(QByteArrayView name) const;
    bool isWebPage() const { return header("content-type").toLower().startsWith("text/html"); }
    /// The server's clock minus ours, when the headers arrived.
    std::optional<Duration> clockOffset;
    /// From the request's leaving to the first byte of the answer.
    std::chrono::microseconds roundTrip{};
};

/// One HTTP request as a libcurl handle. libcurl's callbacks only fill in the answer.
class Transfer {
public:
    /// `access` and `peer` must outlive the connection that the transfer opens.
    Transfer(const Access& access, Outgoing outgoing, PeerCertificate& peer);
    ~Transfer();
    Q_DISABLE_COPY_MOVE(Transfer)

    /// Null if libcurl refused a setting; the answer then says so.
    CURL* handle() const { return m_answer.broke == Answer::Break::None ? m_easy : nullptr; }
    Answer& answer() { return m_answer; }
    /// Whether anything has arrived since the last call.
    bool takeProgress() { return std::exchange(m_progressed, false); }
    void conclude(CURLcode code);

private:
    template <typename Value>
    void set(CURLoption option, Value value);
    void setBlob(CURLoption option, const QByteArray& bytes);
    void setRoute();
    void setProxyTls();
    void setTls();
    void setMessage();
    void setCallbacks();
    bool aboutToSend();
    void addHeader(const QByteArray& line);
    bool addBody(QByteArrayView bytes);

    const Access& m_access;
    Outgoing m_outgoing;
    PeerCertificate& m_peer;
    CURL* m_easy;
    curl_slist* m_headers = nullptr;
    curl_slist* m_connectTo = nullptr;
    std::array<char, CURL_ERROR_SIZE> m_errorText{};
    Answer m_answer;
    bool m_progressed = false;
};

} // namespace tidewatch::kube
