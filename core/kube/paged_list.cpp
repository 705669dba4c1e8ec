#include "core/kube/paged_list.h"

#include "core/kube/failures.h"

#include <QSet>
#include <QTimer>

namespace tidewatch::kube {
namespace {

constexpr int pageSize = 500;

/// A parser keeps the memory of the largest document that it has read, so the lists under way share one, and the last
/// to end frees it.
std::shared_ptr<JsonParser> sharedPageParser()
{
    thread_local std::weak_ptr<JsonParser> inUse;
    std::shared_ptr<JsonParser> parser = inUse.lock();
    if (!parser)
        inUse = parser = std::make_shared<JsonParser>();
    return parser;
}

/// Anything less could pass for an empty collection.
bool isListPage(const JsonView& page)
{
    if (page["metadata"]["resourceVersion"].utf8().empty())
        return false;
    for (const JsonView::Member& member : page.members()) {
        if (member.utf8 == "items") {
            const QList<JsonView> items = member.value.items();
            return (member.value.isArray() || !member.value) && std::all_of(items.begin(), items.end(), isNamedObject);
        }
    }
    return false;
}

/// A guess, made without parsing. The metadata comes first in a list of a built-in kind, and last in others.
QString likelyContinueToken(QByteArrayView page)
{
    constexpr QByteArrayView key = R"("continue":")";
    const qsizetype reach = std::min<qsizetype>(page.size(), 1024);
    for (const QByteArrayView end : {page.first(reach), page.last(reach)}) {
        if (const qsizetype place = end.lastIndexOf(key); place >= 0) {
            const QByteArrayView rest = end.sliced(place + key.size());
            return QString::fromLatin1(rest.first(std::max<qsizetype>(rest.indexOf('"'), 0)));
        }
    }
    return {};
}

class PagedList : public QObject, public Call {
public:
    using Done = std::function<void(const Result<QString>&)>;

    PagedList(Client& client, Request list, CollectionSink& sink, Done done)
        : m_client(client)
        , m_list(std::move(list))
        , m_sink(sink)
        , m_done(std::move(done))
    {
        m_decode.setSingleShot(true);
        m_decode.callOnTimeout(this, &PagedList::readWaitingPage);
        connect(&client, &QObject::destroyed, &m_decode, &QTimer::stop);
        requestPage({});
    }

private:
    void requestPage(const QString& token)
    {
        Request page = m_list;
        // If pages have expired twice, only a list in one piece is likely to finish.
        if (m_expiries < 2)
            page.query.append({u"limit"_s, QString::number(pageSize)});
        if (!token.isEmpty())
            page.query.append({u"continue"_s, token});
        m_call = m_client.send(page, [this](const Result<Response>& response) { pageArrived(response); });
    }

    void pageArrived(const Result<Response>& response)
    {
        if (m_waitingPage) {
            m_early = response;
        } else if (response.failedWith(Error::Kind::Expired) && m_expiries < 2) {
            ++m_expiries;
            m_tokens.clear();
            requestPage({});
        } else if (!response) {
            finish(response.error());
        } else {
            // The server works on the next page while this one is decoded. The pause lets the request leave.
            m_waitingPage = response->body;
            m_askedAhead = likelyContinueToken(response->body);
            if (m_askedAhead.isEmpty() || m_tokens.contains(m_askedAhead)) {
                m_askedAhead.clear();
                return readWaitingPage();
            }
            requestPage(m_askedAhead);
            m_decode.start(1ms);
        }
    }

    void readWaitingPage()
    {
        const QByteArray body = *std::exchange(m_waitingPage, {});
        const std::optional<Result<Response>> early = std::exchange(m_early, {});
        const Result<JsonView> page = m_parser->parse(body, body.capacity() - body.size());
        if (!page)
            return finish(strangeAnswer(u"a list that is cut off or is not JSON"_s));
        if (!isListPage(*page))
            return finish(strangeAnswer(u"something other than a list"_s));
        const QString token = (*page)["metadata"]["continue"].text();
        if (m_tokens.contains(token))
            return finish(strangeAnswer(u"the same page of a list again"_s));

        if (m_tokens.isEmpty())
            m_sink.listStarted();
        for (const JsonView& item : (*page)["items"].items())
            m_sink.listItem(item);
        m_tokens.insert(token);
        if (token.isEmpty())
            finish((*page)["metadata"]["resourceVersion"].text());
        else if (token != m_askedAhead)
            requestPage(token);
        else if (early)
            pageArrived(*early);
    }

    void finish(const Result<QString>& version)
    {
        m_call.reset();
        std::exchange(m_done, {})(version);
    }

    Client& m_client; // used only while it can answer
    Request m_list;
    CollectionSink& m_sink;
    Done m_done;
    std::shared_ptr<JsonParser> m_parser = sharedPageParser();

    int m_expiries = 0;
    QSet<QString> m_tokens;
    std::optional<QByteArray> m_waitingPage;
    QString m_askedAhead;                    ///< the token of the page after the waiting one
    std::optional<Result<Response>> m_early; ///< the answer to that, if it overtook the reading
    CallPtr m_call;
    QTimer m_decode;
};

} // namespace

bool isNamedObject(const JsonView& object)
{
    return !object["metadata"]["name"].utf8().empty();
}

CallPtr listInPages(Client& client, Request list, CollectionSink& sink,
                    std::function<void(const Result<QString>&)> done)
{
    return std::make_unique<PagedList>(client, std::move(list), sink, std::move(done));
}

} // namespace tidewatch::kube
