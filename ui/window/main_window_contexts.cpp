#include "ui/window/main_window.h"

#include "core/base/text.h"
#include "ui/window/alerts.h"
#include "ui/window/context_picker.h"
#include "ui/window/side_bar.h"
#include "ui/window/top_bar.h"

#include <QFileDialog>

namespace tidewatch {

void MainWindow::connectFleet()
{
    connect(&m_fleet, &Fleet::opened, this, &MainWindow::follow);
    connect(&m_fleet, &Fleet::focusLeft, this, [this](const QStringList& parts) {
        for (Page* page : std::as_const(m_pages))
            page->refresh(parts);
    });
    connect(&m_fleet, &Fleet::focusEntered, this, [this](const QStringList& parts) {
        refresh(parts);
        showFleet();
    });
    connect(&m_fleet, &Fleet::changed, this, &MainWindow::showFleet);
    connect(new Alerts(m_fleet, this), &Alerts::raised, this, &MainWindow::notify);

    connect(m_topBar, &TopBar::contextChosen, this, &MainWindow::showContext);
    connect(m_topBar, &TopBar::pickerWanted, this, &MainWindow::pickContexts);
    connect(m_topBar, &TopBar::kubeconfigWanted, this, &MainWindow::pickKubeconfig);
    connect(m_topBar, &TopBar::readOnlyChosen, &m_fleet, &Fleet::setReadOnly);
    connect(m_topBar, &TopBar::namespacesChosen, this,
            [this](const QStringList& names) { link().useNamespaces(names); });
}

void MainWindow::follow(SessionLink* opened)
{
    connect(opened, &SessionLink::updated, this, [this, opened](const QStringList& changedParts) {
        if (opened == &link())
            refresh(changedParts);
    });
    connect(opened, &SessionLink::otherResourceRefused, this,
            [this, opened](const QString& name, const QString& reason) {
                report({Error::Kind::Input, u"watching %1 in %2"_s.arg(name, opened->name()), reason,
                        u"Change the list in Settings."_s});
            });
}

void MainWindow::showFleet()
{
    const QString name = link().name();
    m_topBar->setContexts(m_fleet.hasSeveral() ? m_fleet.names() : link().contexts().names, name,
                          m_fleet.marks() ? *m_fleet.marks() : ContextMarks());
    setWindowTitle(name.isEmpty() ? u"Tidewatch"_s : printable(name) + u" – Tidewatch"_s);
    m_topBar->setReadOnly(link().isReadOnly(), m_fleet.whyAlwaysReadOnly(link()));
    m_sideBar->setPageVisible(PageId::Fleet, m_fleet.hasSeveral());
    if (!m_fleet.hasSeveral() && m_current->id() == PageId::Fleet)
        goTo(firstContextPage());
    refresh({});
}

void MainWindow::showContext(const QString& name)
{
    if (SessionLink* open = m_fleet.find(name)) {
        m_fleet.focus(*open);
    } else if (!isFixRunning()) {
        m_contextsWerePicked = true;
        m_fleet.openContexts({name});
    }
    if (m_current->id() == PageId::Fleet)
        goTo(firstContextPage());
}

void MainWindow::pickContexts()
{
    if (isFixRunning())
        return report({Error::Kind::Refused,
                       {},
                       u"The contexts stay as they are while a fix runs"_s,
                       u"Let it finish, or cancel it."_s});
    m_fleet.rereadMarks();
    auto* picker = new ContextPicker(m_fleet.available(), m_fleet.names(), m_fleet.marks(), this);
    picker->setAttribute(Qt::WA_DeleteOnClose);
    connect(picker, &QDialog::accepted, this, [this, picker] {
        // First, so that a context that was just marked gets no probe. If that fails, it is not opened.
        if (const ContextMarks changed = picker->changedMarks(); !changed.isEmpty()) {
            if (const Result<> saved = changeContextMarks(changed); !saved)
                return report({Error::Kind::Input, {}, saved.error().message(), u"No mark or context was changed."_s});
        }
        const bool grows = picker->chosen().size() > m_fleet.links().size();
        m_contextsWerePicked = true;
        m_fleet.openContexts(picker->chosen());
        if (grows)
            goTo(pageWith(PageId::Fleet));
    });
    picker->open();
}

void MainWindow::pickKubeconfig()
{
    if (isFixRunning())
        return;
    auto* dialog = new QFileDialog(this, u"Open a kubeconfig"_s, QDir::home().filePath(u".kube"_s));
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    dialog->setFileMode(QFileDialog::ExistingFile);
    dialog->setFilter(dialog->filter() | QDir::Hidden);
    connect(dialog, &QFileDialog::fileSelected, &m_fleet, &Fleet::openKubeconfig);
    dialog->open();
}

// The marks may have been changed in another window.
void MainWindow::changeEvent(QEvent* event)
{
    QMainWindow::changeEvent(event);
    if (event->type() == QEvent::ActivationChange && isActiveWindow())
        m_fleet.rereadMarks();
}

} // namespace tidewatch
