#include "core/kube/write.h"
#include "tests/support/suite.h"

#include <QJsonDocument>

using namespace tidewatch;
using kube::RunMode;
using kube::Write;

namespace {

const ObjectRef somePod{"Pod", "shop", "db-0", "u1"};

Result<kube::Request> podRequest(const Write& write, RunMode mode)
{
    return kube::toRequest(write, {"", "v1", "pods", "Pod"}, mode);
}

} // namespace

class TestWrite : public QObject {
    Q_OBJECT
private slots:
    void aDryDeleteSaysSoInItsBody()
    {
        const Write write{.verb = Write::Verb::Delete, .target = somePod, .resourceVersion = "7"};
        QCOMPARE(
            podRequest(write, RunMode::DryRun)->body,
            R"({"apiVersion":"v1","dryRun":["All"],"kind":"DeleteOptions","preconditions":{"resourceVersion":"7","uid":"u1"}})");
        QCOMPARE(podRequest(write, RunMode::DryRun)->line(), "DELETE /api/v1/namespaces/shop/pods/db-0?dryRun=All");
        QVERIFY(!podRequest(write, RunMode::Real)->body.contains("dryRun"));
    }

    void aDryEvictionSaysSoInBothPlaces()
    {
        const auto request = podRequest({.verb = Write::Verb::Evict, .target = somePod}, RunMode::DryRun);
        QCOMPARE(request->line(), "POST /api/v1/namespaces/shop/pods/db-0/eviction?dryRun=All");
        const QJsonObject options = QJsonDocument::fromJson(request->body).object().value("deleteOptions").toObject();
        QCOMPARE(options["dryRun"], QJsonArray{"All"});
        QCOMPARE(options["preconditions"]["uid"], "u1");
    }

    void aPatchTestsTheUidFirst()
    {
        const Write write{.target = somePod,
                          .patch = kube::Patch().add(kube::Patch::pointer("/metadata/labels", "a/b~c"), "x")};
        QCOMPARE(
            podRequest(write, RunMode::Real)->body,
            R"([{"op":"test","path":"/metadata/uid","value":"u1"},{"op":"add","path":"/metadata/labels/a~1b~0c","value":"x"}])");
    }

    void refused_data()
    {
        QTest::addColumn<Write>("write");
        QTest::newRow("no UID") << Write{.verb = Write::Verb::Delete, .target = {"Pod", "shop", "db-0"}};
        QTest::newRow("no name, which would take the collection")
            << Write{.verb = Write::Verb::Delete, .target = {"Pod", "shop", "", "u1"}};
        QTest::newRow("an empty patch") << Write{.target = somePod};
        QTest::newRow("a patch that only tests") << Write{.target = somePod, .patch = kube::Patch().test("/spec/x", 1)};
        QTest::newRow("stripping a finalizer")
            << Write{.target = somePod, .patch = kube::Patch().remove("/metadata/finalizers/0")};
        QTest::newRow("a whole object") << Write{.verb = Write::Verb::Replace, .target = somePod};
    }
    void refused()
    {
        QFETCH(Write, write);
        QVERIFY(!podRequest(write, RunMode::Real));
    }
};

TIDEWATCH_TEST(TestWrite)
#include "write_test.moc"
