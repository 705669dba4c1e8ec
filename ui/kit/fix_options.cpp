#include "ui/kit/fix_options.h"

#include "ui/widgets/layout.h"

#include <QCheckBox>
#include <QLineEdit>
#include <QRadioButton>

namespace tidewatch {
namespace {

FixOption checkOption(bool ActionRequest::*flag, const QString& name, const QString& text)
{
    return [=](const ActionRequest& request, const EditRequest& edit) {
        auto* box = new QCheckBox(text);
        box->setObjectName(name);
        box->setChecked(request.*flag);
        QObject::connect(box, &QCheckBox::toggled, box,
                         [=](bool on) { edit([=](ActionRequest& changed) { changed.*flag = on; }); });
        return box;
    };
}

} // namespace

FixOption keepOrDestroyOption()
{
    return [](const ActionRequest& request, const EditRequest& edit) {
        auto* choice = new QWidget;
        auto* keep = new QRadioButton(u"Keep the data in its volume, so that the claim can be restored"_s);
        auto* destroy = new QRadioButton(u"Destroy the data, and free its space (--release-volume)"_s);
        keep->setObjectName("keepData");
        destroy->setObjectName("destroyData");
        auto* lines = vbox(space::small, choice);
        lines->addWidget(keep);
        lines->addWidget(destroy);
        (request.releaseVolume ? destroy : keep)->setChecked(true);
        QObject::connect(destroy, &QRadioButton::toggled, choice,
                         [=](bool on) { edit([=](ActionRequest& changed) { changed.releaseVolume = on; }); });
        return choice;
    };
}

FixOption consentToDestroyOption()
{
    return checkOption(&ActionRequest::releaseVolume, u"destroyData"_s,
                       u"Destroy the data for good (--release-volume)"_s);
}

FixOption acceptRiskOption()
{
    return checkOption(&ActionRequest::acceptRisk, u"acceptRisk"_s,
                       u"I have read the risk, and accept it (--accept-risk)"_s);
}

FixOption snapshotOption()
{
    return checkOption(&ActionRequest::snapshotFirst, u"snapshotFirst"_s,
                       u"Take a snapshot first, and go on only when it is ready"_s);
}

FixOption sizeOption()
{
    return [](const ActionRequest& request, const EditRequest& edit) {
        auto* line = new QWidget;
        auto* field = new QLineEdit(request.size ? request.size->toString() : QString());
        const QString usage = u"Such as 200Gi. Press Enter to see the plan."_s;
        auto* hint = new Label(usage, TextStyle::Small, Ink::Muted);
        field->setObjectName("size");
        field->setAccessibleName(u"New size"_s);
        field->setFixedWidth(120);
        auto* box = hbox(space::medium, line);
        box->addWidget((new Label(u"New size"_s, TextStyle::Strong))->oneLine());
        box->addWidget(field);
        box->addWidget(hint, 1);

        const auto setSize
            = [=](std::optional<Quantity> size) { edit([=](ActionRequest& changed) { changed.size = size; }); };
        // The plan for the old size must not stay confirmable under a field that shows another.
        QObject::connect(field, &QLineEdit::textEdited, line, [=] { setSize(std::nullopt); });
        QObject::connect(field, &QLineEdit::editingFinished, line, [=] {
            const std::optional<Quantity> size = Quantity::parse(field->text().trimmed());
            const bool understood = size || field->text().isEmpty();
            hint->setText(understood ? usage
                                     : u"Kubernetes does not read that as a size. Write 200Gi or 200G, with no B."_s);
            hint->setInk(understood ? Ink::Muted : Ink::Critical);
            setSize(size);
        });
        line->setFocusProxy(field);
        return line;
    };
}

ActionRequest requestFor(const ObjectRef& target, const Offer& offer)
{
    ActionRequest request{.action = offer.action, .target = target};
    const QStringList words = offer.flags.join(u' ').replace(u'=', u' ').split(u' ');
    if (const qsizetype flag = words.indexOf(u"--size"_s); flag >= 0)
        request.size = Quantity::parse(words.value(flag + 1));
    return request;
}

QList<FixOption> optionsFor(const Offer& offer)
{
    QList<FixOption> options;
    if (offer.action == Action::SetSize)
        options.append(sizeOption());
    if (offer.action == Action::DeleteClaim)
        options.append(keepOrDestroyOption());
    else if (offer.flags.contains(u"--release-volume"_s))
        options.append(consentToDestroyOption());
    return options;
}

} // namespace tidewatch
