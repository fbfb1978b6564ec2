package arrays

import (
	"strconv"

	"github.com/mehler-mc/mehler/internal/refusal"
)

// Limits on an exact number, which bound the cost of arithmetic on it.
const (
	MaxDigits   = 100
	MaxExponent = 300
)

// AppendExact appends a typed number in a form that depends on its value alone: digits with no zero at either end,
// and a power of ten unless that is 0. So 39.10 becomes 391e-1, and 1500 becomes 15e2.
func AppendExact(dst []byte, text string) ([]byte, error) {
	out, digits, exponent, ok := appendDigits(dst, text)
	if !ok && len(text) <= maxNumberBytes {
		out, digits, exponent, ok = appendDigits(dst, Plain(text))
	}
	switch magnitude := exponent + digits - 1; {
	case !ok:
		return dst, refusal.New("%.40q is not a finite number", text)
	case digits == 0:
		return append(dst, '0'), nil
	case digits > MaxDigits:
		return dst, refusal.New("%.40q has more than %d digits, which is the limit", text, MaxDigits)
	case magnitude > MaxExponent || magnitude < -MaxExponent:
		return dst, refusal.New("%.40q is outside 1e-%[2]d to 1e%[2]d in size, which is the limit", text, MaxExponent)
	case exponent == 0:
		return out, nil
	}
	return strconv.AppendInt(append(out, 'e'), int64(exponent), 10), nil
}

// appendDigits appends the sign and the significant digits, and returns their number and their power of ten.
func appendDigits(dst []byte, text string) (out []byte, digits, exponent int, ok bool) {
	if text != "" && (text[0] == '-' || text[0] == '+') {
		if text[0] == '-' {
			dst = append(dst, '-')
		}
		text = text[1:]
	}
	start, point, end := len(dst), -1, 0
	for ; end < len(text); end++ {
		if c := text[end]; c == '.' && point < 0 {
			point = end
		} else if c-'0' > 9 {
			break
		} else if ok = true; c != '0' || len(dst) > start {
			dst = append(dst, c)
		}
	}
	if end < len(text) {
		power, err := strconv.ParseInt(text[end+1:], 10, 32)
		exponent, ok = int(power), ok && err == nil && (text[end] == 'e' || text[end] == 'E')
	}
	if point >= 0 {
		exponent -= end - point - 1
	}
	for len(dst) > start && dst[len(dst)-1] == '0' {
		dst, exponent = dst[:len(dst)-1], exponent+1
	}
	return dst, len(dst) - start, exponent, ok
}
