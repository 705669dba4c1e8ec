#include "ui/kit/steps.h"

#include "core/domain/kubectl.h"
#include "ui/kit/page_host.h"
#include "ui/widgets/code_box.h"
#include "ui/widgets/layout.h"

namespace tidewatch {

QString boundCommand(const PageHost& host, const ManualStep& step)
{
    return commandOf(step, host.state().connection.commandFlags);
}

QWidget* stepLine(qsizetype number, const QString& text, const QString& command)
{
    auto* words = vbox(space::tight);
    words->addWidget(new Label(text));
    if (!command.isEmpty()) {
        auto* box = new CodeBox(command, 14);
        box->setObjectName(u"step%1"_s.arg(number));
        words->addWidget(box);
    }
    Label* numeral = (new Label(u"%1."_s.arg(number), TextStyle::Strong, Ink::Accent))->oneLine();
    numeral->setFixedWidth(space::page);
    return asWidget(hbox({{numeral, 0, Qt::AlignTop}, {words, 1}}, 0));
}

} // namespace tidewatch
