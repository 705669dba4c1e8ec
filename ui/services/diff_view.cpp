#include "ui/services/diff_view.h"

#include "core/base/text.h"
#include "ui/widgets/button.h"
#include "ui/widgets/layout.h"
#include "ui/widgets/notice.h"
#include "ui/widgets/table_view.h"

namespace tidewatch {

DiffView::DiffView()
    : m_fields(new KeyedModel(services::fieldTable(), this))
    , m_table(new TableView(m_fields))
    , m_refusal(new Notice)
    , m_fold(new Button("foldFields", {}, Button::Role::Link))
{
    m_table->setObjectName("fields");
    m_table->setAccessibleName(u"Fields"_s);
    m_refusal->setObjectName("refusal");

    auto* card = new Card;
    card->setObjectName("fieldsCard");
    card->body()->setContentsMargins(1, space::tight, 1, space::tight);
    card->body()->addWidget(m_table);
    vbox({card, m_refusal, {m_fold, 0, Qt::AlignLeft}}, space::small, this);
    connect(m_fold, &Button::clicked, this, [this] {
        m_unfolded = !m_unfolded;
        showFields();
    });
}

void DiffView::present(const std::shared_ptr<const services::ServiceDiff>& diff, const ServerClock& clock)
{
    m_fields->setClock(clock);
    if (std::exchange(m_diff, diff) == diff)
        return;
    showFields();
    if (diff->refusal.isEmpty())
        m_refusal->clear();
    else
        m_refusal->set(Tone::Critical, u"The server's answer to a dry run of the owner's update"_s, diff->refusal);
}

void DiffView::showFields()
{
    using namespace services;
    const bool compared = !m_diff->baseline.isEmpty();
    const qsizetype harmless = m_diff->fields.size() - std::ranges::count_if(m_diff->fields, deservesAttention);
    FieldDiffs shown = m_diff->fields;
    if (compared && !m_unfolded)
        shown.removeIf(std::not_fn(deservesAttention));

    m_fields->replacePart({}, shown);
    m_table->setColumnShown(DifferenceColumn, compared);
    m_table->setColumnShown(DesiredColumn, compared);
    m_table->setColumnShown(LastAppliedColumn, m_diff->hasLastApplied);
    m_table->setFixedHeight(m_table->fullHeight());
    m_table->parentWidget()->setVisible(!shown.isEmpty());
    m_table->settle();

    m_fold->setVisible(compared && harmless > 0);
    m_fold->setText((m_unfolded ? "Hide " : "Show ") + counted(harmless, u"matching or harmless field"_s));
}

} // namespace tidewatch
