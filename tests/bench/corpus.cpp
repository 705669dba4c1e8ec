#include "tests/bench/corpus.h"

#include "core/base/json.h"
#include "tests/bench/estate.h"
#include "tests/bench/programs.h"

#include <QRegularExpression>

namespace tidewatch::bench {
namespace {

void addList(QList<Served>& corpus, const Server& server, const QString& path)
{
    static const QRegularExpression clusterName("db([0-9]{5})");
    costOf(server.curl() << server.address() + path, scratchFile("list.json"));
    JsonParser parser;
    const Result<JsonView> list = parser.parse(sandbox::contentOf(scratchFile("list.json")));
    require(bool(list), "a list at " + path);
    const QString version = (*list)["apiVersion"].text();
    const QString kind = (*list)["kind"].text().chopped(4);
    const QByteArray opening = QString(R"({"apiVersion":"%1","kind":"%2",)").arg(version, kind).toUtf8();
    for (const JsonView& item : (*list)["items"].items()) {
        const QRegularExpressionMatch name = clusterName.match(item["metadata"]["name"].text());
        corpus.append({.group = version.contains('/') ? version.section('/', 0, 0) : QString(),
                       .kind = kind,
                       .json = item["kind"] ? item.toBytes() : opening + item.toBytes().sliced(1),
                       .cluster = name.hasMatch() ? name.captured(1).toInt() : -1});
    }
}

} // namespace

const QList<Served>& corpusOf(const Server& server)
{
    static const QList<Served> corpus = [&server] {
        QList<Served> all;
        const QStringList further{"/apis/apps/v1/deployments", "/api/v1/nodes",
                                  "/apis/storage.k8s.io/v1/storageclasses"};
        for (const QString& path : sixLists() + further)
            addList(all, server, path);
        return all;
    }();
    return corpus;
}

QByteArray changedVersionOf(const Served& object, qint64 number)
{
    const QByteArray digits = QByteArray::number(number);
    QByteArray json = object.json;
    const QByteArrayView annotations = R"("annotations":{)";
    if (const qsizetype place = json.indexOf(annotations); place >= 0)
        json.insert(place + annotations.size(), R"("bench/changed":")" + digits + R"(",)");
    return json.replace(R"("resourceVersion":")", R"("resourceVersion":"1)" + digits);
}

QByteArray twinOf(const Served& object, int copy, int clusters)
{
    const int twin = object.cluster + copy * clusters;
    return QByteArray(object.json)
        .replace(namespaceOfCluster(object.cluster).toUtf8(), namespaceOfCluster(twin).toUtf8())
        .replace(nameOfCluster(object.cluster).toUtf8(), nameOfCluster(twin).toUtf8())
        .replace(R"("uid":")", R"("uid":")" + QByteArray::number(copy));
}

} // namespace tidewatch::bench
