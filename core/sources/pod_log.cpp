#include "core/sources/pod_log.h"

#include "core/base/secrets.h"

namespace tidewatch {
namespace {

/// Masked as a whole, since a key spans lines, and before any line is cut, since half a secret has no shape.
QStringList lastLines(const QByteArray& body, const std::function<QString(const QString&)>& mask)
{
    constexpr qsizetype mostMasked = qsizetype(512) << 10;
    constexpr qsizetype longestLine = 4000;
    const qsizetype start = body.size() > mostMasked ? body.indexOf('\n', body.size() - mostMasked) + 1 : 0;
    if (body.size() - start > mostMasked || (start > 0 && start == body.size()))
        return {u"(a line that is too long to show)"_s};
    QStringList lines = mask(QString::fromUtf8(body.sliced(start)).remove(u'\r')).split(u'\n');
    if (lines.last().isEmpty())
        lines.removeLast();
    lines = lines.last(std::min<qsizetype>(lines.size(), PodLog::mostLines));
    for (QString& line : lines) {
        if (line.size() > longestLine)
            line = line.left(longestLine) + u'…';
    }
    return lines;
}

QByteArray redactLog(const QByteArray& body, const Masker& masker)
{
    return lastLines(body, [&masker](const QString& text) { return masker.text(text); }).join(u'\n').toUtf8();
}

Result<PodLog> decodeLog(const QByteArray& body)
{
    // The kubelet says so with a 200.
    if (body.startsWith("unable to retrieve container logs for"))
        return Error{.kind = Error::Kind::NotFound, .detail = u"the node no longer has it"_s};
    return PodLog{lastLines(body, [](const QString& text) { return masked(text); })};
}

// A dead node hangs the request. The server's own `limitBytes` would cut off the newest lines.
constexpr Source podLogs{.name = "pod-log",
                         .title = "The log",
                         .period = 15s,
                         .deadline = 3s,
                         .right = "get pods/log",
                         .redact = redactLog,
                         .mostSubjects = 20};

TypedKey<PodLog> keyOfLog(const LogOf& log)
{
    const QString subject = log.pod.name + u'/' + log.container + (log.previous ? "/previous"_L1 : ""_L1);
    return {{&podLogs, log.pod.ns, subject, log.pod.uid}};
}

} // namespace

Question LogOf::question() const
{
    QList<std::pair<QString, QString>> query{{u"container"_s, container},
                                             {u"tailLines"_s, QString::number(PodLog::mostLines)}};
    if (previous)
        query.append({u"previous"_s, u"true"_s});
    return keyOfLog(*this).question(pod, relayed("pods", pod, u"/log"_s, query), decodeLog);
}

Answer<PodLog> LogOf::in(const Snapshot& snapshot) const
{
    return keyOfLog(*this).in(snapshot);
}

} // namespace tidewatch
