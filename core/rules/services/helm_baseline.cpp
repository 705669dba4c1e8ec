#include "core/domain/services/update_question.h"
#include "core/io/blocks.h"
#include "core/io/yaml.h"
#include "core/rules/services/applied.h"

#include <QRegularExpression>

namespace tidewatch::services {
namespace {

const QString helmNameKey = u"meta.helm.sh/release-name"_s;
const QString helmNamespaceKey = u"meta.helm.sh/release-namespace"_s;

struct HelmRevision {
    int number = 0;
    QString status;
    Shape service;
};

struct HelmAnswer {
    HelmRevision deployed;
    std::optional<HelmRevision> later; ///< failed, or still being installed
};

// It has no redactor, so that no recording ever holds a Secret.
constexpr Source helmReleases{
    .name = "service-helm", .deadline = 30s, .largest = qsizetype(64) << 20, .backsWrites = true};

Error unreadableRelease(const QString& why)
{
    return {Error::Kind::Input, {}, why};
}

Result<QByteArray> inflateRelease(const QByteArray& packed)
{
    const io::Blocks blocks = io::gunzipped(io::blocksOf(packed));
    QByteArray text;
    for (Result<QByteArrayView> block; (block = blocks()); text += *block) {
        if (block->isEmpty())
            return text;
        if (text.size() + block->size() > HelmRelease::largestRelease)
            return unreadableRelease(u"it unpacks to more than 64 MiB"_s);
    }
    return unreadableRelease(u"its Secret is damaged"_s);
}

Result<Shape> serviceInManifest(const QString& manifest, const ObjectRef& service, const QString& releaseNamespace)
{
    static const QRegularExpression separator(u"^---[ \\t\\r]*$"_s, QRegularExpression::MultilineOption);
    for (const QString& document : manifest.split(separator)) {
        if (!document.contains("Service"_L1) || !document.contains(service.name))
            continue;
        const Result<YamlNode> parsed = parseYaml(document.toUtf8());
        if (!parsed)
            continue;
        const YamlNode metadata = (*parsed)["metadata"];
        const QString ns = metadata["namespace"].text.isEmpty() ? releaseNamespace : metadata["namespace"].text;
        if ((*parsed)["apiVersion"].text == "v1"_L1 && (*parsed)["kind"].text == "Service"_L1
            && metadata["name"].text == service.name && ns == service.ns)
            return Shape::of(parsed->toJson().toObject());
    }
    return unreadableRelease(u"its manifest does not hold this Service"_s);
}

int revisionNumber(const JsonView& secret)
{
    return secret["metadata"]["labels"]["version"].text().toInt();
}

Result<HelmRevision> readRevision(const JsonView& secret, const ObjectRef& service, const QString& releaseNamespace)
{
    // Once encoded by the API, and once by Helm.
    const QByteArray stored
        = QByteArray::fromBase64(QByteArray::fromBase64(secret["data"]["release"].text().toLatin1()));
    const Result<QByteArray> text = inflateRelease(stored);
    if (!text)
        return text.error();
    JsonParser parser;
    const Result<JsonView> release = parser.parse(*text);
    if (!release)
        return unreadableRelease(u"its Secret is damaged"_s);
    const Result<Shape> shape = serviceInManifest((*release)["manifest"].text(), service, releaseNamespace);
    if (!shape)
        return shape.error();
    return HelmRevision{revisionNumber(secret), secret["metadata"]["labels"]["status"].text(), *shape};
}

Result<HelmAnswer> readRelease(const QByteArray& body, const ObjectRef& service, const QString& releaseNamespace)
{
    JsonParser parser;
    const Result<JsonView> list = parser.parse(body);
    QList<JsonView> secrets = list ? (*list)["items"].items() : QList<JsonView>();
    std::ranges::sort(secrets, std::greater(), revisionNumber);
    const auto deployed = std::ranges::find_if(
        secrets, [](const JsonView& secret) { return secret["metadata"]["labels"]["status"].utf8() == "deployed"; });
    if (deployed == secrets.end())
        return unreadableRelease(u"no Secret in %1 holds a deployed revision"_s.arg(releaseNamespace));
    const Result<HelmRevision> current = readRevision(*deployed, service, releaseNamespace);
    if (!current)
        return current.error();
    HelmAnswer answer{*current};
    if (deployed != secrets.begin()) {
        if (const Result<HelmRevision> revision = readRevision(secrets.first(), service, releaseNamespace))
            answer.later = *revision;
    }
    return answer;
}

} // namespace

std::optional<HelmRelease> HelmRelease::of(const Service& service, const Shape& live)
{
    // The name goes into a label selector.
    static const QRegularExpression plainName(QRegularExpression::anchoredPattern(u"[a-z0-9][-a-z0-9.]{0,62}"_s));
    HelmRelease release;
    release.m_name = service.annotations.value(helmNameKey);
    release.m_ns = service.annotations.value(helmNamespaceKey, service.ns);
    if (!plainName.match(release.m_name).hasMatch() || !plainName.match(release.m_ns).hasMatch())
        return std::nullopt;
    release.m_service = service.ref();
    release.m_version = fingerprint(live.writtenOver({{"uid", service.uid}}));
    return release;
}

Question HelmRelease::question() const
{
    const kube::Request list{.path
                             = kube::collectionPath({.version = "v1", .plural = "secrets", .kind = "Secret"}, m_ns),
                             .query = {{u"labelSelector"_s, u"owner=helm,name=%1,status!=superseded"_s.arg(m_name)}},
                             .doing = "reading Helm release " + m_name};
    return TypedKey<HelmAnswer>{{&helmReleases, m_service.ns, m_service.name, m_version}}.question(
        m_service, list,
        [service = m_service, ns = m_ns](const QByteArray& body) { return readRelease(body, service, ns); });
}

Result<std::shared_ptr<Baseline>> HelmRelease::baseline(const Snapshot& snapshot) const
{
    const Answer<HelmAnswer> answer
        = TypedKey<HelmAnswer>{{&helmReleases, m_service.ns, m_service.name, m_version}}.in(snapshot);
    if (answer.error) {
        const QString problem = answer.failedWith(Error::Kind::Forbidden)
            ? u"you may not list Secrets in %1"_s.arg(m_ns)
            : answer.failedWith(Error::Kind::Refused) ? u"Secrets are not read from files"_s
                                                      : answer.error->detail;
        return unreadableRelease(u"Helm release %1 cannot be compared with the Service: %2."_s.arg(m_name, problem));
    }
    if (!answer)
        return unreadableRelease(u"Helm release %1 has not been read yet."_s.arg(m_name));

    const auto asInstalled = [this](Shape shape) {
        shape.labels.insert(u"app.kubernetes.io/managed-by"_s, u"Helm"_s);
        shape.annotations.insert({{helmNameKey, m_name}, {helmNamespaceKey, m_ns}});
        return shape;
    };
    const HelmRevision& newest = answer->later ? *answer->later : answer->deployed;
    Baseline baseline{.source = Baseline::Source::Helm,
                      .title = u"revision %1 of Helm release %2"_s.arg(QString::number(newest.number), m_name),
                      .desired = asInstalled(newest.service),
                      .lastApplied = asInstalled(answer->deployed.service)};
    if (answer->later) {
        baseline.behind = true;
        baseline.notes << u"The comparison is uncertain: revision %1 was %2 when it was read, and %3 is the last one "
                          "deployed."_s.arg(QString::number(newest.number), newest.status,
                                            QString::number(answer->deployed.number));
    }
    return std::make_shared<Baseline>(baseline);
}

} // namespace tidewatch::services
