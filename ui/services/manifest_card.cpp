#include "ui/services/manifest_card.h"

#include "ui/widgets/button.h"
#include "ui/widgets/code_box.h"

#include <QFileDialog>
#include <QSaveFile>

namespace tidewatch {

ManifestCard::ManifestCard()
    : Card(u"Or use a Service of your own"_s)
    , m_manifest(new CodeBox({}, 32))
    , m_outcome(new Label({}, TextStyle::Body, Ink::Muted))
{
    m_manifest->setObjectName("separateManifest");
    m_outcome->setObjectName("manifestOutcome");
    auto* saveAs = new Button("saveManifest", u"Save as…"_s);
    connect(saveAs, &Button::clicked, this, &ManifestCard::chooseFile);

    body()->addWidget(new Label(u"This Service reaches the same pods on the same ports, and no operator updates it. It "
                                "gets a load balancer and an address of its own. Tidewatch does not create it."_s));
    body()->addWidget(m_manifest);
    body()->addLayout(hbox({saveAs, {m_outcome, 1}}, space::medium));
    hide();
}

void ManifestCard::present(const QString& serviceName, const QString& manifest)
{
    setVisible(!manifest.isEmpty());
    m_serviceName = serviceName;
    if (manifest != m_manifest->text()) {
        m_manifest->setText(manifest);
        m_outcome->setText({});
    }
}

void ManifestCard::chooseFile()
{
    auto* dialog = new QFileDialog(this, u"Save the manifest"_s, {}, u"YAML (*.yaml *.yml)"_s);
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    dialog->setAcceptMode(QFileDialog::AcceptSave);
    dialog->selectFile(m_serviceName + "-external.yaml");
    connect(dialog, &QFileDialog::fileSelected, this,
            [this, manifest = m_manifest->text()](const QString& path) { save(path, manifest); });
    dialog->open();
}

void ManifestCard::save(const QString& path, const QString& manifest)
{
    QSaveFile file(path);
    const bool saved = file.open(QIODevice::WriteOnly) && file.write(manifest.toUtf8()) >= 0 && file.commit();
    m_outcome->setInk(saved ? Ink::Muted : Ink::Critical);
    m_outcome->setText(saved ? "Saved to " + path : u"Could not save %1: %2"_s.arg(path, file.errorString()));
}

} // namespace tidewatch
