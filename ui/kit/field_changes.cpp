#include "ui/kit/field_changes.h"

#include "ui/widgets/layout.h"

namespace tidewatch {

void addFieldChanges(QBoxLayout* lines, const QList<FieldChange>& fields)
{
    const auto value = [](const QString& sign, const QString& json, Ink ink) {
        return new Label(sign + (json.isEmpty() ? u"absent"_s : json), TextStyle::Code,
                         json.isEmpty() ? Ink::Muted : ink);
    };
    for (const FieldChange& field : fields) {
        auto* line = hbox(space::medium);
        line->addWidget(new Label(field.path, TextStyle::Code), 3, Qt::AlignTop);
        line->addWidget(value(u"− "_s, field.before, Ink::Critical), 2, Qt::AlignTop);
        line->addWidget(value(u"+ "_s, field.after, Ink::Good), 2, Qt::AlignTop);
        lines->addWidget(asWidget(line));
    }
}

} // namespace tidewatch
