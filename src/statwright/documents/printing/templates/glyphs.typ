// Each letter by itself, so that PDF/A's errors name every one that no font has.

#import "style.typ": lettering
#show: lettering

#for letter in sys.inputs.letters.codepoints() [#box(letter) ]
