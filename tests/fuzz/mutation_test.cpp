#include "tests/fuzz/fuzzers.h"
#include "tests/support/files.h"
#include "tests/support/suite.h"

#include <QRandomGenerator>

using namespace tidewatch;
using namespace tidewatch::testing;

/// The fuzzers, briefly and with no coverage to guide them. The seed is fixed, so a failure repeats.
class TestMutation : public QObject {
    Q_OBJECT

    using Fuzzer = void (*)(const QByteArray&);

    static void mutate(QByteArray& bytes, const QByteArrayList& seeds, QRandomGenerator& random)
    {
        static const QByteArrayList tokens{"{",    "}",    "[",  "]",     "\"",          "\\",     ",",
                                           ":",    "\n",   "\r", "\t",    "- ",          "&a",     "\n---\n",
                                           "null", "\xff", "*a", "1e999", "\"items\":[", {1, '\0'}};
        const auto below = [&](qsizetype limit) { return qsizetype(random.bounded(quint32(limit + 1))); };
        const qsizetype at = below(bytes.size());
        const QByteArray& other = seeds.at(below(seeds.size() - 1));
        const qsizetype from = below(other.size());
        const qsizetype length = below(40);
        switch (random.bounded(6)) {
        case 0: bytes.truncate(at); break;
        case 1: bytes.remove(at, length); break;
        case 2: bytes.insert(at, other.mid(from, length * length)); break;
        case 3: bytes.replace(at, 1, QByteArray(1, char(random.bounded(256)))); break;
        default: bytes.insert(at, tokens.at(below(tokens.size() - 1)));
        }
    }

private slots:
    void survives_data()
    {
        QTest::addColumn<Fuzzer>("fuzzer");
        QTest::newRow("audit") << &fuzz::audit;
        QTest::newRow("diff") << &fuzz::diff;
        QTest::newRow("dump") << &fuzz::dump;
        QTest::newRow("kubeconfig") << &fuzz::kubeconfig;
        QTest::newRow("values") << &fuzz::values;
        QTest::newRow("watch") << &fuzz::watch;
    }
    void survives()
    {
        QFETCH(Fuzzer, fuzzer);
        QByteArrayList seeds;
        const QDir folder(TIDEWATCH_SOURCE_DIR "/tests/fuzz/" + QString::fromLatin1(QTest::currentDataTag())
                          + "_seeds");
        for (const QString& name : folder.entryList(QDir::Files))
            seeds.append(fileContent(folder.filePath(name)));
        QVERIFY(seeds.size() >= 2);

        const int rounds = std::max(qEnvironmentVariableIntValue("TIDEWATCH_MUTATIONS"), 150);
        QRandomGenerator random(1);
        for (const QByteArray& seed : std::as_const(seeds)) {
            fuzzer(seed);
            for (int round = 0; round < rounds; ++round) {
                QByteArray bytes = seed;
                for (int edits = 1 + round % 4; edits > 0; --edits)
                    mutate(bytes, seeds, random);
                fuzzer(bytes);
            }
        }
    }
};

TIDEWATCH_TEST(TestMutation)
#include "mutation_test.moc"
