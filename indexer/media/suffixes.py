"""What files are, by the ends of their names."""


def _suffixes(names: str) -> frozenset[str]:
    return frozenset(f".{name}" for name in names.split())


STILL_SUFFIXES = _suffixes("apng avif avifs bmp dib gif heic heif hif jfif jpe jpeg jpg mpo png tif tiff webp")
"""Some of these files turn out to be animations."""
VIDEO_SUFFIXES = _suffixes(
    "264 265 3g2 3gp 3gpp asf avi dif divx dv dvr-ms f4v flv gxf h264 h265 hevc ivf m1v m2p m2t m2ts m2v m4v mjpeg "
    "mk3d mkv mov mp4 mpe mpeg mpg mts mxf nut ogm ogv qt rm rmvb tod trp ts vob vro webm wmv wtv y4m"
)
MEDIA_SUFFIXES = STILL_SUFFIXES | VIDEO_SUFFIXES

RAW_SUFFIXES = _suffixes(
    "3fr ari arw bay braw cine cr2 cr3 crm crw dcr dng erf fff gpr iiq k25 kdc mef mos mrw nef nev nrw orf ori pef r3d "
    "raf raw rw2 rwl sr2 srf srw x3f"
)
OTHER_PICTURE_SUFFIXES = _suffixes(
    "bpg cin dcm dds dpx emf eps exr fit fits hdr heics icns ico insp j2c j2k jls jp2 jpf jpx jxl jxr kra ora pam "
    "pbm pcd pct pcx pgm pict pnm ppm psb psd qoi ras sgi svg tga wdp wmf xcf"
)
OTHER_VIDEO_SUFFIXES = _suffixes("360 amv bik dav fli insv iso lrf lrv m3u8 mj2 mod mpd osv swf vp9 vvc yuv")
SOUND_SUFFIXES = _suffixes("aac ac3 aif aiff amr ape caf dts flac m4a m4b mka mp2 mp3 oga ogg opus wav wma")
UNREAD_SUFFIXES = RAW_SUFFIXES | OTHER_PICTURE_SUFFIXES | OTHER_VIDEO_SUFFIXES | SOUND_SUFFIXES
"""Media that a folder's search leaves out, and counts."""

TEXT_SUBTITLE_SUFFIXES = _suffixes("ass dfxp itt sbv srt ssa ttml ttml2 vtt")
UNREAD_SUBTITLE_SUFFIXES = _suffixes("cap idx mcc sami scc smi stl sub sup")
SUBTITLE_SUFFIXES = TEXT_SUBTITLE_SUFFIXES | UNREAD_SUBTITLE_SUFFIXES
