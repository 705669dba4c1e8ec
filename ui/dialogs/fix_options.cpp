#include "ui/dialogs/fix_options.h"

#include "core/base/text.h"
#include "models/claims/claims_model.h"
#include "ui/widgets/notice.h"

#include <QCheckBox>
#include <QComboBox>
#include <QLineEdit>
#include <QRadioButton>
#include <QRegularExpression>

namespace tidewatch {
namespace {

QString checksInBrief(const Leftover& leftover)
{
    QStringList words{leftover.describeSpace(), u"all %1 checks passed"_s.arg(leftover.standing.checks.size())};
    for (const Check& check : leftover.standing.checks) {
        if (check.id == Check::Id::Tombstone)
            words.append(check.fact);
    }
    return words.join(u" · ");
}

const Finding* leftoverFinding(const ObjectRef& claim, const State& state)
{
    const PartReport* report = state.parts.value(claim.ns).get();
    if (!report)
        return nullptr;
    const auto found = std::ranges::find(report->findings, FindingLink{Rule::OrphanedClaim, claim}, &Finding::link);
    return found == report->findings.end() ? nullptr : &*found;
}

/// A box for each safe claim that may be deleted with those of the request. Null if there is nothing to choose.
QWidget* claimChooser(const ActionRequest& request, const State& state,
                      const std::function<void(const QList<ObjectRef>&)>& choose)
{
    const Finding* own = leftoverFinding(request.target, state);
    const QList<Finding> safe
        = own ? safeCompanions(*own, state.parts.value(request.target.ns)->findings) : QList<Finding>();
    const auto isSafe = [&](const ObjectRef& claim) { return std::ranges::count(safe, claim, &Finding::object) > 0; };
    if (safe.size() < 2 || !std::ranges::all_of(request.others, isSafe))
        return nullptr;

    auto* list = new QWidget;
    auto* lines = vbox(space::small, list);
    QList<QCheckBox*> boxes;
    for (const Finding& finding : safe) {
        const ObjectRef& claim = finding.object;
        auto* box = new QCheckBox(printable(claim.name).replace(u'&', u"&&"_s));
        box->setObjectName("choose:" + claim.name);
        box->setChecked(claim == request.target || request.others.contains(claim));
        box->setToolTip(plainToolTip(finding.evidence.join(u'\n')));
        auto* line = hbox(space::medium);
        line->addWidget(box);
        line->addWidget(
            (new Label(checksInBrief(*finding.detailAs<Leftover>()), TextStyle::Body, Ink::Muted))->oneLine(), 1);
        lines->addLayout(line);
        boxes.append(box);
    }
    lines->addWidget(divider());
    for (QCheckBox* box : boxes) {
        QObject::connect(box, &QCheckBox::toggled, list, [=] {
            QList<ObjectRef> chosen;
            for (qsizetype index = 0; index < safe.size(); ++index) {
                if (boxes[index]->isChecked())
                    chosen.append(safe[index].object);
            }
            return chosen.isEmpty() ? box->setChecked(true) : choose(chosen);
        });
    }
    return section(u"PVCs that are safe to delete in cluster "_s + safe.first().detailAs<Leftover>()->standing.cluster,
                   list);
}

/// A starved claim that this one's space would satisfy.
std::optional<ObjectRef> claimWaitingFor(const ObjectRef& claim, const State& state)
{
    for (const std::shared_ptr<const PartReport>& report : state.parts) {
        for (const Finding& finding : report->findings) {
            if (finding.rule == Rule::StarvedClaim && finding.related.contains(claim))
                return finding.object;
        }
    }
    return std::nullopt;
}

QString whyNoSize(const QString& text)
{
    static const QRegularExpression nearly(uR"(\A(\d+(?:\.\d+)?) *([MGTP])i?B?\z)"_s,
                                           QRegularExpression::CaseInsensitiveOption);
    const QRegularExpressionMatch match = nearly.match(text);
    if (!match.hasMatch())
        return u"That is not a size. Write a number and a unit, such as 200Gi or 1.5Ti."_s;
    return u"Kubernetes does not read \"%1\". Write %2i (powers of 1024) or %2 (powers of 1000)."_s.arg(
        text, match.captured(1) + match.captured(2).toUpper());
}

QWidget* labelledControl(const ActionOption& option, QWidget* control, QWidget* hint)
{
    control->setObjectName(option.key);
    control->setAccessibleName(option.label);
    auto* line = new QWidget;
    auto* parts = hbox(space::medium, line);
    parts->addWidget((new Label(option.label, TextStyle::Strong))->oneLine());
    parts->addWidget(control);
    parts->addWidget(hint, 1);
    line->setFocusProxy(control);
    return line;
}

} // namespace

template <typename T>
void FixOptions::edit(T ActionRequest::*member, const T& value)
{
    if (std::exchange(m_request.*member, value) != value)
        emit edited();
}

FixOptions::FixOptions(ActionRequest request, const State& state)
    : m_request(std::move(request))
{
    for (const ActionOption& option : actionOptions()) {
        const auto addControl = [&](auto member) {
            if constexpr (requires { this->makeControl(option, member); })
                add(makeControl(option, member));
        };
        if (option.chosenFor.contains(m_request.action))
            std::visit(addControl, option.member);
    }
    if (m_request.action == Action::DeleteClaim)
        addClaimChoices(state);
    else
        m_consents.append({consent::destruction, nullptr});
    m_consents.append({consent::risk, nullptr});
    for (auto& [member, box] : m_consents) {
        box = makeControl(optionOf(member), member);
        add(box);
    }
    showConsents({});
}

void FixOptions::add(QWidget* control)
{
    if (body()->isEmpty())
        setFocusProxy(control);
    body()->addWidget(control);
}

void FixOptions::addClaimChoices(const State& state)
{
    const auto choose = [this](const QList<ObjectRef>& claims) {
        m_request.target = claims.first();
        m_request.others = claims.mid(1);
        emit edited();
    };
    if (QWidget* chooser = claimChooser(m_request, state, choose))
        add(chooser);
    add(makeKeepOrDestroy());
    const Finding* finding = leftoverFinding(m_request.target, state);
    const Volume* volume = finding ? finding->detailAs<Leftover>()->volume.get() : nullptr;
    if (m_request.snapshotFirst || (volume && snapshotClassFor(state.snapshot, *volume)))
        add(makeControl(optionOf(&ActionRequest::snapshotFirst), &ActionRequest::snapshotFirst));
    if (const std::optional<ObjectRef> waiting = claimWaitingFor(m_request.target, state)) {
        auto* notice = new Notice;
        add(notice);
        const auto tell = [this, notice, path = waiting->path()] {
            if (m_request.releaseVolume)
                notice->set(Tone::Info, {}, u"PVC %1 is waiting for this space."_s.arg(path));
            else
                notice->set(Tone::Warning, u"Keeping the data frees nothing"_s,
                            u"PVC %1 goes on waiting. To give it this space, choose to destroy the data."_s.arg(path));
        };
        connect(this, &FixOptions::edited, this, tell);
        tell();
    }
}

void FixOptions::showConsents(const QList<Plan::Need>& needs)
{
    for (const auto& [member, box] : std::as_const(m_consents))
        box->setVisible(m_request.*member || std::ranges::count(needs, member, &Plan::Need::consent) > 0);
}

bool FixOptions::hasChoices() const
{
    return body()->count() > std::ranges::count_if(m_consents, [](const auto& box) { return box.second->isHidden(); });
}

QWidget* FixOptions::makeControl(const ActionOption& option, bool ActionRequest::*member)
{
    auto* box = new QCheckBox(option.label);
    box->setObjectName(option.key);
    box->setChecked(m_request.*member);
    connect(box, &QCheckBox::toggled, this, [this, member](bool on) { edit(member, on); });
    return box;
}

QWidget* FixOptions::makeKeepOrDestroy()
{
    auto* choice = new QWidget;
    auto* keep = new QRadioButton(u"Keep the data, so that the PVC can be restored. This frees no space"_s);
    auto* destroy = new QRadioButton(u"Destroy the data, and free its space"_s);
    keep->setObjectName("keepData");
    destroy->setObjectName(optionOf(consent::destruction).key);
    auto* lines = vbox(space::small, choice);
    lines->addWidget(keep);
    lines->addWidget(destroy);
    (m_request.releaseVolume ? destroy : keep)->setChecked(true);
    connect(destroy, &QRadioButton::toggled, this, [this](bool on) { edit(consent::destruction, on); });
    return choice;
}

// It takes effect on Enter, or on leaving the field.
QWidget* FixOptions::makeControl(const ActionOption& option, std::optional<Quantity> ActionRequest::*member)
{
    auto* field = new QLineEdit(option.valueIn(m_request).toString());
    field->setFixedWidth(120);
    const QString usage = u"Such as 200Gi. Press Enter to see the plan."_s;
    auto* hint = new Label(usage, TextStyle::Small, Ink::Muted);
    // The plan for the old size must not stay confirmable under a field that shows another.
    connect(field, &QLineEdit::textEdited, this, [this, member] { edit(member, {}); });
    connect(field, &QLineEdit::editingFinished, this, [=, this] {
        const std::optional<Quantity> size = Quantity::parse(field->text().trimmed());
        const bool understood = size || field->text().isEmpty();
        hint->setText(understood ? usage : whyNoSize(field->text().trimmed()));
        hint->setInk(understood ? Ink::Muted : Ink::Critical);
        edit(member, size);
    });
    return labelledControl(option, field, hint);
}

// A busy store can take far longer than the default to give up its leaders.
QWidget* FixOptions::makeControl(const ActionOption& option, Duration ActionRequest::*member)
{
    QList<Duration> choices{15min, 1h, 6h};
    choices.removeAll(m_request.*member);
    choices.prepend(m_request.*member);
    auto* box = new QComboBox;
    for (const Duration choice : std::as_const(choices))
        box->addItem(describeDuration(choice));
    connect(box, &QComboBox::currentIndexChanged, this, [=, this](int index) { edit(member, choices[index]); });
    return labelledControl(option, box, new QWidget);
}

} // namespace tidewatch
