trisect_test(text GenericMlirTest.cpp LanguageTest.cpp OutlineTest.cpp TextTest.cpp LINKS trisect_text)
