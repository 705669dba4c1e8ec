#include "core/domain/rule.h"
#include "core/io/yaml.h"
#include "core/operators/catalogue.h"
#include "tests/support/files.h"
#include "tests/support/snapshots.h"
#include "tests/support/suite.h"

namespace tidewatch::testing {

/// What follows from the declarations of kinds and rules.
class CatalogueTest : public QObject {
    Q_OBJECT

    static QStringList sorted(QStringList names)
    {
        names.sort();
        names.removeDuplicates();
        return names;
    }

    /// As Resource::qualifiedName() spells them.
    static QStringList resourcesUnder(const QString& role, const QString& verb)
    {
        const QString path = TIDEWATCH_SOURCE_DIR "/packaging/rbac/" + role + ".yaml";
        QStringList names;
        for (const fixtures::Manifest& rule :
             fixtures::Manifest(parseYaml(fileContent(path))->toJson().toObject()).items("rules")) {
            if (!rule.at("verbs").toVariant().toStringList().contains(verb))
                continue;
            for (const QString& group : rule.at("apiGroups").toVariant().toStringList()) {
                for (const QString& plural : rule.at("resources").toVariant().toStringList())
                    names.append(Resource{.group = group, .plural = plural}.qualifiedName());
            }
        }
        return sorted(names);
    }

private slots:
    void theReadingRoleWatchesTheCatalogueAndNothingElse()
    {
        QStringList followed;
        for (const Resource* resource : standardCatalogue().resources())
            followed.append(resource->qualifiedName());
        QCOMPARE(resourcesUnder("tidewatch-read", "watch"), sorted(followed));
        for (const QString& name : std::as_const(followed))
            QVERIFY2(resourcesUnder("tidewatch-read", "list").contains(name), qPrintable(name));
    }

    // Roles and recordings that are out there know only these. Any other resource has to be noted.
    void noMoreIsRequiredThanAtTheFirstRelease()
    {
        const auto required
            = std::ranges::count(standardCatalogue().resources(), Resource::Need::Required, &Resource::need);
        QCOMPARE(required, 39);
    }

    void databasesLoadFirst()
    {
        const auto isDatabase = [](const Resource* resource) { return resource->kind->isDatabase; };
        QVERIFY(isDatabase(standardCatalogue().resources().first()));
        QVERIFY(std::ranges::is_partitioned(standardCatalogue().resources(), isDatabase));
    }

    void rulesReadOnlyWhatIsFollowedOrSurveyed()
    {
        const Snapshot unread(standardCatalogue());
        QVERIFY(!registeredRules().isEmpty());
        for (const RegisteredRule& rule : registeredRules()) {
            for (const Kind kind : rule.reads)
                QVERIFY2(!unread.isKnown(kind, "shop"), qPrintable(toString(rule.gives.first())));
        }
    }

    void aNotedResourceIsNoGapAndItsNoteNamesTheRight()
    {
        const Resource widgets
            = Resource{Kind::Other, "example.com", "widgets", "Widget"}.noted("no widget is checked");
        const Catalogue catalogue({{.resources = {widgets}}});
        Snapshot snapshot(catalogue);
        snapshot.setScope({"a", "b"});
        for (const Resource* resource : catalogue.resources())
            snapshot.setCoverage(*resource, {}, {Coverage::State::Live});
        const auto notesWhen = [&](Coverage::State state) {
            snapshot.setCoverage(*catalogue.find("example.com", "Widget"), {}, {state});
            return snapshot.gaps().isEmpty() ? notesOn(snapshot.notes()).join(u'\n') : u"incomplete"_s;
        };
        QCOMPARE(notesWhen(Coverage::State::NotServed), "");
        QCOMPARE(notesWhen(Coverage::State::NotInDump), "Not read: widgets.example.com. So no widget is checked.");
        QCOMPARE(notesWhen(Coverage::State::Forbidden),
                 "widgets.example.com in a may not be listed, so no widget is checked. Add the right to list and watch "
                 "widgets.example.com, which the ClusterRole tidewatch-read now has.");
    }
};

TIDEWATCH_TEST(CatalogueTest)

} // namespace tidewatch::testing

#include "catalogue_test.moc"
