#pragma once

#include <QPushButton>

#include <functional>

namespace tidewatch {

/// A button whose text stays text, and is cut short where there is no room. Enter does not press it.
class Button : public QPushButton {
public:
    enum class Role {
        Normal,
        Primary, ///< at most one in sight
        Danger,
        Quiet, ///< a tool with no frame; checkable ones make a segmented choice
        Link,
    };

    explicit Button(const QString& text, Role role = Role::Normal);
    /// `name` is its object name.
    Button(const QString& name, const QString& text, Role role = Role::Normal);
    /// A quiet button that shows only an icon of resources/icons.
    static Button* withIcon(const QString& icon, const QString& purpose);

    /// Makes a click put that text on the clipboard, and show a tick for a moment.
    Button* copying(const std::function<QString()>& text);

    void setText(const QString& text);
    void setRole(Role role);
    QSize minimumSizeHint() const override;

protected:
    void paintEvent(QPaintEvent* event) override;
};

} // namespace tidewatch
