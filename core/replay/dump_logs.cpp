#include "core/replay/dump_logs.h"

#include "core/mirror/records/pod.h"
#include "core/sources/object_events.h"
#include "core/sources/pod_log.h"

#include <QRegularExpression>

namespace tidewatch::replay {
namespace {

std::pair<QString, QString> keyOfLog(const QRegularExpressionMatch& place, bool previous)
{
    const ObjectRef pod{u"Pod"_s, place.captured(u"ns"), place.captured(u"pod")};
    return LogOf{pod, place.captured(u"container"), previous}.question().key.id();
}

QString eventKeyOf(const QString& kind, const QString& name, const QString& uid)
{
    // A kubelet gives its node's name as the UID.
    return kind == "Node"_L1 ? name : uid;
}

/// Drops whole lines only: half a secret has no shape by which to mask it.
void cutToTail(std::string& text)
{
    if (text.size() > DumpLogs::longestTail)
        text.erase(0, std::min(text.find('\n', text.size() - DumpLogs::longestTail), text.size()));
}

void appendToTail(std::string& tail, std::string_view line)
{
    if (tail.append(line).size() > 4 * DumpLogs::longestTail)
        cutToTail(tail);
}

} // namespace

bool DumpLogs::readFile(io::Input& input)
{
    static const QRegularExpression layouts[] = {
        QRegularExpression(
            uR"(/pods/logs/(?<ns>[^/]+)/(?<pod>[^/]+)/(?<container>[^/]+?)(?<previous>-previous)?\.log\z)"_s),
        QRegularExpression(
            uR"(/(?<ns>[^/]+)/pods/(?<pod>[^/]+)/(?<container>[^/]+)/[^/]+/logs/(?:current|(?<previous>previous))\.log\z)"_s)};
    for (const QRegularExpression& layout : layouts) {
        const QRegularExpressionMatch place = layout.match(input.name());
        if (!place.hasMatch())
            continue;
        std::string tail;
        for (std::string_view line; !(line = input.line()).empty(); input.drop(line.size()))
            appendToTail(tail, line);
        cutToTail(tail);
        keep(keyOfLog(place, place.hasCaptured(u"previous")), tail);
        return true;
    }
    return false;
}

void DumpLogs::readSection(std::string_view start, io::Input& input)
{
    static const QRegularExpression heading(uR"(container (?<container>\S+) of pod (?<ns>[^/]+)/(?<pod>\S+))"_s);
    const QRegularExpressionMatch place = heading.match(QString::fromUtf8(QByteArrayView(start)));
    std::string tail;
    for (size_t end = std::string_view::npos; end == std::string_view::npos && !input.line().empty();) {
        const std::string_view line = input.line();
        // It follows on the same line, if the log's last one is unfinished.
        end = line.find("==== END logs for container ");
        appendToTail(tail, line.substr(0, end));
        input.drop(line.size());
    }
    cutToTail(tail);
    if (tail.starts_with("Request log error:") || tail.starts_with("\nRequest log error:"))
        return;
    keep(keyOfLog(place, false), tail);
    keep(keyOfLog(place, true), tail, true);
}

void DumpLogs::keepEvent(const JsonView& json)
{
    if (isFull())
        return;
    const JsonView subject = json["involvedObject"];
    QByteArrayList& events
        = m_events[eventKeyOf(subject["kind"].text(), subject["name"].text(), subject["uid"].text())];
    if (const QByteArray bytes = json.toBytes(); !events.contains(bytes)) {
        events.append(bytes);
        m_bytes += bytes.size();
    }
}

void DumpLogs::keep(const Key& key, std::string_view text, bool onlyIfWaiting)
{
    text.remove_prefix(std::min(text.find_first_not_of("\r\n"), text.size()));
    if (isFull() || text.empty())
        return;
    m_bytes += qsizetype(text.size());
    m_tails.insert(key, {PackedBytes(text), onlyIfWaiting});
}

std::optional<QByteArray> DumpLogs::reply(const Question& question, const Snapshot& snapshot) const
{
    if (const ObjectRef& about = question.about; !m_events.isEmpty() && question.key == EventsOf{about}.question().key)
        return QByteArray(R"({"items":[)" + m_events.value(eventKeyOf(about.kind, about.name, about.uid)).join(',')
                          + "]}");
    const auto tail = m_tails.constFind(question.key.id());
    if (tail == m_tails.constEnd())
        return std::nullopt;
    // While a container waits to start again, its current log is that of the run that has ended.
    const auto* pod = snapshot.find<Pod>(question.about);
    if (tail->onlyIfWaiting && (!pod || pod->waitingReason.isEmpty()))
        return std::nullopt;
    return tail->text.unpacked();
}

} // namespace tidewatch::replay
