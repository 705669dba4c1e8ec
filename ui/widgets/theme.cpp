#include "ui/widgets/theme.h"

#include <QApplication>
#include <QFile>
#include <QFontDatabase>
#include <QPalette>

namespace tidewatch {
namespace {

const ThemeColors lightColors{
    .canvas = 0xf5f7fa,
    .surface = 0xffffff,
    .sunken = 0xf4f6f9,
    .hover = 0xeef1f6,
    .selection = 0xe4eefb,
    .border = 0xe2e6ec,
    .outline = 0xc9d0da,
    .text = 0x1a2230,
    .muted = 0x586476,
    .faint = 0x8b95a5,
    .accent = 0x1462bd,
    .good = 0x157347,
    .warning = 0x965700,
    .critical = 0xbf2a2a,
    .series = {0x1668c7, 0xc2570c, 0x7c4dcc, 0x0d8577, 0xbe3a82, 0x66748a},
};

const ThemeColors darkColors{
    .canvas = 0x12161c,
    .surface = 0x191e26,
    .sunken = 0x14181f,
    .hover = 0x222934,
    .selection = 0x1e3049,
    .border = 0x2a323e,
    .outline = 0x3d4757,
    .text = 0xe5e9f0,
    .muted = 0x9eaaba,
    .faint = 0x6b7788,
    .accent = 0x6cb0f7,
    .good = 0x56c794,
    .warning = 0xeeb257,
    .critical = 0xff8a80,
    .series = {0x6cb0f7, 0xf5a05e, 0xb79bf5, 0x4fd1c0, 0xf28dc0, 0x9eaaba},
};

const ThemeColors* currentColors = &lightColors;

QPalette paletteOf(const ThemeColors& c)
{
    QPalette palette(c.surface, c.surface);
    for (const auto role : {QPalette::WindowText, QPalette::Text, QPalette::ButtonText, QPalette::ToolTipText,
                            QPalette::HighlightedText}) {
        palette.setColor(role, c.text);
        palette.setColor(QPalette::Disabled, role, c.faint);
    }
    palette.setColor(QPalette::Base, c.surface);
    palette.setColor(QPalette::AlternateBase, c.sunken);
    palette.setColor(QPalette::ToolTipBase, c.surface);
    palette.setColor(QPalette::PlaceholderText, c.muted);
    palette.setColor(QPalette::Highlight, washed(c.accent, 0.3));
    palette.setColor(QPalette::Link, c.accent);
    return palette;
}

QString styleSheetOf(const ThemeColors& c)
{
    // Filled buttons carry white text, so they keep the deep colours in both themes. A name comes before its prefixes.
    const std::pair<const char*, QColor> names[] = {
        {"@accentFillHover", 0x125aad},
        {"@accentFill", 0x1668c7},
        {"@criticalFillHover", 0xab2323},
        {"@criticalFill", 0xc62f2f},
        {"@canvas", c.canvas},
        {"@surface", c.surface},
        {"@sunken", c.sunken},
        {"@hover", c.hover},
        {"@selection", c.selection},
        {"@border", c.border},
        {"@outline", c.outline},
        {"@text", c.text},
        {"@muted", c.muted},
        {"@faint", c.faint},
        {"@accent", c.accent},
        {"@good", c.good},
        {"@warning", c.warning},
        {"@critical", c.critical},
    };
    QFile file(u":/style.qss"_s);
    QString sheet = file.open(QIODevice::ReadOnly) ? QString::fromUtf8(file.readAll()) : QString();
    for (const auto& [name, color] : names)
        sheet.replace(QLatin1StringView(name), color.name());
    return sheet;
}

QFont makeFont(const QStringList& preferred, QFontDatabase::SystemFont fallback, int pixels, QFont::Weight weight)
{
    QFont font = QFontDatabase::systemFont(fallback);
    font.setFamilies(preferred + font.families());
    font.setPixelSize(pixels);
    font.setWeight(weight);
    font.setHintingPreference(QFont::PreferVerticalHinting);
    return font;
}

} // namespace

const ThemeColors& colors()
{
    return *currentColors;
}

QColor colorOf(Tone tone)
{
    switch (tone) {
    case Tone::Critical: return colors().critical;
    case Tone::Warning: return colors().warning;
    case Tone::Busy:
    case Tone::Info: return colors().accent;
    case Tone::Good: return colors().good;
    case Tone::Unknown:
    case Tone::Paused:
    case Tone::Neutral: break;
    }
    return colors().muted;
}

QColor fillOf(Tone tone)
{
    // An amber dark enough to read on white is brown.
    return tone == Tone::Warning && currentColors == &lightColors ? QColor(0xd97f00) : colorOf(tone);
}

QColor tintOf(Tone tone)
{
    return washed(fillOf(tone), currentColors == &darkColors ? 0.15 : 0.11);
}

QColor washed(const QColor& color, double share)
{
    const QColor& base = colors().surface;
    const auto mix = [share](int over, int under) { return qRound(over * share + under * (1 - share)); };
    return {mix(color.red(), base.red()), mix(color.green(), base.green()), mix(color.blue(), base.blue())};
}

QFont fontOf(TextStyle style)
{
    const auto prose = [](int pixels, QFont::Weight weight) {
        QFont font = makeFont({u"Inter"_s}, QFontDatabase::GeneralFont, pixels, weight);
        // Kerning is most of what small text costs to lay out, and hardly shows. Scripts that need shaping still get
        // it.
        if (pixels < 15)
            font.setStyleStrategy(QFont::PreferNoShaping);
        return font;
    };
    static const QMap<TextStyle, QFont> fonts{
        {TextStyle::Title, prose(18, QFont::DemiBold)},
        {TextStyle::Lead, prose(15, QFont::DemiBold)},
        {TextStyle::Body, prose(13, QFont::Normal)},
        {TextStyle::Strong, prose(13, QFont::Medium)},
        {TextStyle::Small, prose(12, QFont::Normal)},
        {TextStyle::Caption, prose(12, QFont::Medium)},
        {TextStyle::Code, makeFont({u"DejaVu Sans Mono"_s}, QFontDatabase::FixedFont, 12, QFont::Normal)},
    };
    return fonts.value(style);
}

void applyTheme(ThemeChoice choice, std::optional<bool> desktopPrefersDark)
{
    // Read once, before our own palette hides it.
    static const bool systemIsDark = QApplication::palette().window().color().lightness() < 128;
    const bool dark
        = choice == ThemeChoice::System ? desktopPrefersDark.value_or(systemIsDark) : choice == ThemeChoice::Dark;
    const ThemeColors* chosen = dark ? &darkColors : &lightColors;

    if (qApp->styleSheet().isEmpty()) {
        QApplication::setStyle(u"Fusion"_s);
        QApplication::setFont(fontOf(TextStyle::Body));
    } else if (chosen == currentColors) {
        return;
    }
    currentColors = chosen;
    QApplication::setPalette(paletteOf(colors()));
    qApp->setStyleSheet(styleSheetOf(colors()));
}

} // namespace tidewatch
