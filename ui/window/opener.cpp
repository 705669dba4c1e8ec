#include "ui/window/opener.h"

#include "ui/window/banners.h"
#include "ui/window/context_picker.h"
#include "ui/window/fix_desk.h"
#include "ui/window/window_memory.h"

#include <QFileDialog>

namespace tidewatch {
namespace {

/// Empty where kubectl's choice should count: its kubeconfig is another, or the user has since switched context there.
QStringList contextsToResume(const PickedContexts& picked)
{
    const Result<kube::ContextList> present = kube::listContexts({});
    if (!present || picked.kubeconfigVariable != qEnvironmentVariable("KUBECONFIG"))
        return {};
    QStringList names = picked.names;
    names.removeIf([&](const QString& name) { return !present->names.contains(name); });
    return names.size() == 1 && present->current != picked.kubectlContext ? QStringList() : names;
}

QFileDialog* openChooser(QWidget* window, const QString& title, QFileDialog::FileMode mode, const QString& folder = {})
{
    auto* dialog = new QFileDialog(window, title, folder);
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    dialog->setFileMode(mode);
    return dialog;
}

} // namespace

Opener::Opener(Fleet& fleet, const FixDesk& fixes, Banners& banners)
    : m_fleet(fleet)
    , m_fixes(fixes)
    , m_banners(banners)
{
}

void Opener::start(const WindowOptions& options, const PickedContexts& lastTime)
{
    if (!m_fleet.marks())
        m_banners.report(m_fleet.marks().error());
    const QStringList resumed = options.resumesContexts ? contextsToResume(lastTime) : QStringList();
    m_picked = !resumed.isEmpty();
    m_fleet.openContexts(m_picked ? resumed : options.session.readsFiles() ? QStringList() : options.contexts);
}

void Opener::remember(PickedContexts& picked) const
{
    if (!m_picked || !m_fleet.usesKubectlsFiles())
        return;
    const Result<kube::ContextList> present = kube::listContexts({});
    picked = {QStringList{m_fleet.focused().name()} + m_fleet.names(), qEnvironmentVariable("KUBECONFIG"),
              present ? present->current : QString()};
    picked.names.removeDuplicates();
}

QStringList Opener::choices() const
{
    return m_fleet.hasSeveral() ? m_fleet.names() : m_fleet.focused().contexts().names;
}

bool Opener::refusesDuringFix(const QString& refusal)
{
    if (m_fixes.isRunning())
        m_banners.report(
            {Error::Kind::Refused, {}, refusal + u" while a fix runs"_s, u"Let it finish, or cancel it."_s});
    return m_fixes.isRunning();
}

void Opener::showContext(const QString& name)
{
    if (SessionLink* open = m_fleet.find(name)) {
        m_fleet.focus(*open);
    } else if (!refusesDuringFix(u"The contexts stay as they are"_s)) {
        m_picked = true;
        m_fleet.openContexts({name});
    }
}

void Opener::pickContexts()
{
    if (refusesDuringFix(u"The contexts stay as they are"_s))
        return;
    m_fleet.rereadMarks();
    auto* picker = new ContextPicker(m_fleet.available(), m_fleet.names(), m_fleet.marks(), m_banners.window());
    picker->setAttribute(Qt::WA_DeleteOnClose);
    connect(picker, &QDialog::accepted, this, [this, picker] {
        // First, so that a context that was just marked gets no probe. If that fails, it is not opened.
        if (const ContextMarks changed = picker->changedMarks(); !changed.isEmpty()) {
            if (const Result<> saved = changeContextMarks(changed); !saved)
                return m_banners.report(
                    {Error::Kind::Input, {}, saved.error().message(), u"No mark or context was changed."_s});
        }
        const bool grows = picker->chosen().size() > m_fleet.links().size();
        m_picked = true;
        m_fleet.openContexts(picker->chosen());
        if (grows)
            emit fleetGrew();
    });
    picker->open();
}

void Opener::pickKubeconfig()
{
    if (refusesDuringFix(u"No file is opened"_s))
        return;
    QFileDialog* dialog = openChooser(m_banners.window(), u"Open a kubeconfig"_s, QFileDialog::ExistingFile,
                                      QDir::home().filePath(u".kube"_s));
    dialog->setFilter(dialog->filter() | QDir::Hidden);
    connect(dialog, &QFileDialog::fileSelected, &m_fleet, &Fleet::openKubeconfig);
    dialog->open();
}

void Opener::pickFiles()
{
    QFileDialog* dialog = openChooser(m_banners.window(), u"Open a recording, dumps, or a support bundle"_s,
                                      QFileDialog::ExistingFiles);
    connect(dialog, &QFileDialog::filesSelected, this, &Opener::openFiles);
    dialog->open();
}

void Opener::pickFolder()
{
    QFileDialog* dialog = openChooser(m_banners.window(), u"Open a folder of dumps"_s, QFileDialog::Directory);
    connect(dialog, &QFileDialog::filesSelected, this, &Opener::openFiles);
    dialog->open();
}

void Opener::openFiles(const QStringList& paths)
{
    if (!refusesDuringFix(u"No file is opened"_s))
        m_fleet.openFiles(paths);
}

} // namespace tidewatch
