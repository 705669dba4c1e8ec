#include "core/kube/frames.h"
#include "core/kube/request.h"
#include "tests/support/suite.h"

#include <QRandomGenerator>

using namespace tidewatch;
using namespace tidewatch::kube;

class TestProtocol : public QObject {
    Q_OBJECT
private slots:
    void encodesPathsAndQueries()
    {
        const ApiResource sets{"apps", "v1", "statefulsets", "StatefulSet"};
        const ApiResource volumes{"", "v1", "persistentvolumes", "PersistentVolume", false};
        QCOMPARE(collectionPath(sets, {}), "/apis/apps/v1/statefulsets");
        QCOMPARE(*objectPath(sets, "db", "a?b"), "/apis/apps/v1/namespaces/db/statefulsets/a%3Fb");
        const Request request{Method::Patch, *objectPath(volumes, "db", "pv"), {{"labelSelector", "a=b+c d"}}};
        QCOMPARE(request.line(), "PATCH /api/v1/persistentvolumes/pv?labelSelector=a%3Db%2Bc%20d");
        for (const char* name : {"", ".", "..", "a/b"}) {
            QVERIFY(!objectPath(sets, "db", name));
            QVERIFY(!objectPath(sets, name, "a"));
        }
    }

    void knowsWhereTheServerReadsDryRun()
    {
        const auto dry = [](Method method, bool inQuery, const QByteArray& body) {
            Request request{.method = method, .body = body};
            if (inQuery)
                request.query = {{"dryRun", "All"}};
            return request.isDryRun();
        };
        QVERIFY(dry(Method::Patch, true, "{}"));
        QVERIFY(!dry(Method::Patch, false, R"({"dryRun":["All"]})"));
        QVERIFY(dry(Method::Delete, true, {}));
        QVERIFY(dry(Method::Delete, false, R"({"dryRun":["All"]})"));
        QVERIFY(!dry(Method::Delete, true, R"({"preconditions":{"uid":"1"}})"));
    }

    void framesDoNotDependOnWhereTheBytesWereSplit()
    {
        const QByteArray alphabet = "\n\n\r {}\"\xc3\xa9x";
        QRandomGenerator random(2);
        for (int round = std::max(2000, qEnvironmentVariableIntValue("TIDEWATCH_FUZZ_ROUNDS")); round > 0; --round) {
            QByteArray body;
            for (int size = random.bounded(80); size > 0; --size)
                body += alphabet[random.bounded(alphabet.size())];
            QByteArrayList expected = body.split('\n');
            expected.removeLast(); // it has no end yet
            for (QByteArray& line : expected)
                line = line.trimmed();
            expected.removeAll(QByteArray());

            FrameSplitter splitter;
            QByteArrayList frames;
            for (qsizetype at = 0, size = 0; at < body.size(); at += size) {
                size = random.bounded(12);
                splitter.append(body.mid(at, size));
                while (const auto frame = splitter.next())
                    frames.append(frame->toByteArray());
            }
            QCOMPARE(frames, expected);
        }
    }

    void refusesAFramePastTheLimit()
    {
        const QByteArray largest(FrameSplitter::largestFrame, 'x');
        FrameSplitter splitter;
        splitter.append(largest + '\n' + largest);
        QCOMPARE(splitter.next().value_or(QByteArrayView()).size(), largest.size());
        QVERIFY(!splitter.next() && !splitter.overflowed());
        splitter.append("x\n{}\n");
        QVERIFY(!splitter.next() && splitter.overflowed());
    }
};

TIDEWATCH_TEST(TestProtocol)
#include "protocol_test.moc"
