#include "core/io/yaml.h"
#include "core/io/yaml_writer.h"
#include "tests/support/suite.h"

#include <QJsonArray>
#include <QJsonObject>

namespace tidewatch::testing {

class YamlWriterTest : public QObject {
    Q_OBJECT

private slots:
    void looksLikeKubectlOutput()
    {
        const QJsonObject object{{"empty", QJsonObject()},
                                 {"list", QJsonArray{1, "100Gi", true}},
                                 {"none", QJsonValue()},
                                 {"size", 107374182400LL}};
        QCOMPARE(toYaml(object), "empty: {}\nlist:\n  - 1\n  - 100Gi\n  - true\nnone: null\nsize: 107374182400\n");
    }

    void everyStringComesBackAsItself()
    {
        for (const QString text : {"", "true", "No", "null", "~", "8080", "1e3", "0x1f", "-1.5", ".inf", "a: b", "# c",
                                   "two\nlines", " x", "*a", "größe", "\x1b[2J"}) {
            const QJsonObject object{{text, text}};
            const Result<YamlNode> parsed = parseYaml(toYaml(object).toUtf8());
            QVERIFY2(parsed, qPrintable(text));
            QCOMPARE(parsed->toJson().toObject(), object);
        }
    }
};

TIDEWATCH_TEST(YamlWriterTest)

} // namespace tidewatch::testing

#include "yaml_writer_test.moc"
