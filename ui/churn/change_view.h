#pragma once

#include "core/rules/churn/churn.h"

#include <QWidget>

class QBoxLayout;

namespace tidewatch {

class Label;

/// One change: when, by whom, its `resourceVersion`, and each field before and after.
class ChangeView : public QWidget {
public:
    ChangeView();

    void present(const ChurnDetail& detail, qsizetype place);
    /// At the right of the heading.
    void addTool(QWidget* tool);

private:
    void showFields(const Change& change);

    QBoxLayout* m_headingLine;
    Label* m_heading;
    QBoxLayout* m_fields;
    QString m_shownVersion;
};

} // namespace tidewatch
