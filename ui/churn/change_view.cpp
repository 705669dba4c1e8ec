#include "ui/churn/change_view.h"

#include "ui/kit/field_changes.h"
#include "ui/widgets/layout.h"
#include "ui/widgets/time_axis.h"

namespace tidewatch {

ChangeView::ChangeView()
    : m_headingLine(hbox(space::tight))
    , m_heading((new Label({}, TextStyle::Body, Ink::Muted))->oneLine())
    , m_fields(vbox(space::tight))
{
    setObjectName("change");
    m_headingLine->addWidget(m_heading, 1);
    vbox({m_headingLine, m_fields}, space::tight, this);
}

void ChangeView::addTool(QWidget* tool)
{
    m_headingLine->addWidget(tool);
}

void ChangeView::present(const ChurnDetail& detail, qsizetype place)
{
    const History& history = *detail.history;
    const Change& change = history.changes.at(place);
    const QString gap = place > 0 ? u", %1 after the last"_s.arg(
                            describeDuration(std::max(1ms, change.seen - history.changes.at(place - 1).seen)))
                                  : QString();
    m_heading->setText(u"Change %1 of %2  ·  resourceVersion %3  ·  %4%5  ·  %6"_s.arg(
        QString::number(history.total - history.changes.size() + place + 1), QString::number(history.total),
        change.resourceVersion, clockTime(change.seen, true), gap,
        detail.writers.at(detail.writerOfChange.at(place)).name));
    if (const QString version = history.object.uid + change.resourceVersion;
        std::exchange(m_shownVersion, version) != version)
        showFields(change);
}

void ChangeView::showFields(const Change& change)
{
    clearLayout(m_fields);
    if (change.fields.isEmpty()) {
        m_fields->addWidget(new Label(
            change.compared
                ? u"Nothing moved but resourceVersion and managedFields."_s
                : u"This is the first change that was seen, so there is no earlier copy to compare it with."_s));
    }
    addFieldChanges(m_fields, change.fields);
}

} // namespace tidewatch
